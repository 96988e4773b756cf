// How long a run takes: on its own pool, and on pools of other sizes.
import { band, counted, duration, largest } from "../base/format.js";
import { chart, legend } from "./chart.js";
import { Plot } from "./plot.js";

/** @typedef {import("../base/format.js").Spread} Spread */

/** @param {Plot} plot @param {number[]} range @param {number} middle of its bar */
export function drawWhisker(plot, range, middle) {
  plot.line(range, [middle, middle], "whisker");
  for (const end of range) plot.line([end, end], [middle - 0.12, middle + 0.12], "whisker");
}

/** @param {Spread} wall @param {Spread} device */
export function clockChart(wall, device) {
  const note = "The median, and the range that holds 90% of the trials.";
  const key = legend(
    ["series-0", "wall clock: your simulation"],
    ["series-2", "device clock: the simulated world"],
  );
  return chart({ title: "Time to finish", note, key, half: true }, (width) => {
    const plot = new Plot(
      width,
      200,
      { title: "time", time: true, max: 1.05 * Math.max(wall.p95, device.p95) },
      { title: "", max: 2, bands: ["wall", "device"] },
    );
    [wall, device].forEach((spread, i) => {
      const [median, range] = [duration(spread.p50), band(spread)];
      plot.box([0, spread.p50], [i + 0.3, i + 0.7], `series-${2 * i}`, median);
      drawWhisker(plot, [spread.p05, spread.p95], i + 0.5);
      plot.label(0, i + 0.18, range ? `${median} (${range})` : median);
    });
    return plot;
  });
}

/** @param {{workers: number, total_ms: number}[]} scaling @param {number} own @param {string} note */
export function scalingChart(scaling, own, note) {
  const max = Math.log2(scaling[scaling.length - 1].workers);
  /** @type {[number, string][]} */
  const ticks = Array.from({ length: Math.floor(max) + 1 }, (_, i) => [i, String(2 ** i)]);
  const key = legend(["series-1", "this pool"], ["series-0", "other sizes"]);
  return chart({ title: "Would more workers help?", note, key, half: true }, (width) => {
    const plot = new Plot(
      width,
      200,
      { title: "workers", max, ticks },
      { title: "wall clock", time: true, max: largest(scaling.map(({ total_ms }) => total_ms)) },
    );
    plot.curve(
      scaling.map(({ workers, total_ms }) => [Math.log2(workers), total_ms]),
      "series-0",
    );
    for (const { workers, total_ms } of scaling) {
      const title = `${counted(workers, "worker")}: ${duration(total_ms)}`;
      if (workers === own) plot.dot([Math.log2(workers), total_ms], "series-1", title, 6);
      else plot.dot([Math.log2(workers), total_ms], "series-0", title);
    }
    return plot;
  });
}
