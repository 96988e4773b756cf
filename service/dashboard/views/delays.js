import { ask, findingsOf } from "../base/api.js";
import { counted, duration, largest } from "../base/format.js";
import { chart } from "../charts/chart.js";
import { Plot, bins } from "../charts/plot.js";
import { delaysForm } from "../forms/delays.js";
import { requestOf } from "../input/fields.js";
import { csvDownload } from "../page/cards.js";

/** @typedef {{delays_ms: number[], summary: {p50_ms: number, p95_ms: number, max_ms: number}}} Delays */

const ORIGINS = { "": "delays", "/clients": "plan/clients" };

/** @param {Delays} schedule */
function histogram({ delays_ms, summary }) {
  const max = summary.max_ms || 1;
  return chart({ title: "The distribution" }, (width) => {
    const counts = Array(Math.floor(Math.min(width / 9, 70, 10 + delays_ms.length / 4))).fill(0);
    const step = max / counts.length;
    for (const ms of delays_ms) counts[Math.min(Math.floor(ms / step), counts.length - 1)]++;
    const top = largest(counts) * 1.2;
    const plot = new Plot(
      width,
      260,
      { title: "delay", time: true, max },
      { title: "clients", max: top, whole: true },
    );
    counts.forEach((count, i) => {
      const title = `${counted(count, "client")} from ${duration(i * step)}`;
      plot.box([i * step, (i + 1) * step], [0, count], "seam series-0", title);
    });
    Object.entries({ median: summary.p50_ms, p95: summary.p95_ms }).forEach(([name, ms], i) => {
      plot.line([ms, ms], [0, top * (1 - 0.08 * i)], "mark");
      plot.label(ms, top * (0.97 - 0.08 * i), `${name} ${duration(ms)}`);
    });
    return plot;
  });
}

/** @param {Delays} schedule */
function percentiles({ delays_ms, summary }) {
  const sorted = Float64Array.from(delays_ms).sort();
  const note = "How long a round waits to hear from a share of its clients.";
  return chart({ title: "Percentiles", note }, (width) => {
    const plot = new Plot(
      width,
      220,
      { title: "clients heard from (%)", max: 100 },
      { title: "delay", time: true, max: summary.max_ms },
    );
    plot.curve(
      bins(sorted.length, width).flatMap((bin) =>
        bin.map((at) => [(100 * at) / sorted.length, sorted[bin[1] - 1]]),
      ),
      "series-0",
    );
    return plot;
  });
}

/** @type {import("../page/panel.js").View} */
export const delays = {
  question: "Which clients are slow, and by how much?",
  form: delaysForm,

  async answer(signal) {
    const call = { path: "v1/delay-schedule", body: requestOf(delaysForm), origins: ORIGINS };
    const schedule = await ask(call, signal);
    const { summary, delays_ms } = schedule;
    return {
      figures: [
        ["Median", duration(summary.p50_ms)],
        ["Mean", duration(summary.mean_ms)],
        ["95th percentile", duration(summary.p95_ms)],
        ["Slowest", duration(summary.max_ms), `client ${delays_ms.indexOf(summary.max_ms)}`],
      ],
      findings: findingsOf(call, schedule),
      cards: [histogram(schedule), percentiles(schedule)],
      calls: [call],
      downloads: [csvDownload("delays.csv", call)],
    };
  },
};
