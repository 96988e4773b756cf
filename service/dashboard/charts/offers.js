// The choices of a cluster, by price and time.
import { duration, largest, number } from "../base/format.js";
import { chart, legend } from "./chart.js";
import { Plot } from "./plot.js";

/**
 * @typedef {object} Choice
 * @property {string} machine
 * @property {string} [partition]
 * @property {string} [account]
 * @property {string} [qos]
 * @property {{cpus: number, gpus: number, memory: number}} [sbatch] For each node of a job.
 * @property {number} [jobs_per_run]
 * @property {number} machines_per_run
 * @property {number} side_by_side
 * @property {number} at_once
 * @property {import("../base/format.js").Spread} total_ms
 * @property {number} price
 * @property {boolean} meets_deadline
 */

const money = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
/** @type {Record<string, string | undefined>} */
const UNITS = { "gpu-hours": "GPU-hours", "cpu-hours": "CPU-hours" };

/** @param {number} price @param {string} unit */
export function priceOf(price, unit) {
  if (UNITS[unit]) return `${number(price)} ${UNITS[unit]}`;
  return price < 1 ? number(price) : money.format(price);
}

/** @param {Choice} choice */
export function shapeOf({ machine, partition, machines_per_run, side_by_side }) {
  const where = partition ? ` in ${partition}` : "";
  return `${number(machines_per_run)} × ${machine}${where}, ${number(side_by_side)} side by side`;
}

/** @param {Choice[]} choices @param {Choice} best @param {string} unit
 * @param {number | undefined} deadlineMs */
export function offerChart(choices, best, unit, deadlineMs) {
  const note =
    "A dot is a choice's median time. Its line reaches the time that 95% of trials keep to.";
  const key = legend(["series-1", "best"], ["series-0", "in time"], ["late", "too late"]);
  const longestMs = largest([
    deadlineMs ?? 0,
    ...[best, ...choices].map((each) => each.total_ms.p95),
  ]);
  const top = 1.15 * largest([best, ...choices].map(({ price }) => price)) || 1;
  return chart({ title: "Price against time", note, key }, (width) => {
    const plot = new Plot(
      width,
      280,
      { title: "time for all runs", time: true, max: 1.05 * longestMs },
      { title: UNITS[unit] ?? "price", max: top },
    );
    if (deadlineMs) {
      plot.line([deadlineMs, deadlineMs], [0, top], "mark deadline");
      plot.label(deadlineMs, 0.97 * top, `deadline ${duration(deadlineMs)}`);
    }
    for (const choice of [...choices, best]) {
      const { total_ms, price } = choice;
      const title = `${shapeOf(choice)}: ${priceOf(price, unit)}, ${duration(total_ms.p50)}`;
      plot.line([total_ms.p50, total_ms.p95], [price, price], "whisker");
      if (choice === best) plot.dot([total_ms.p50, price], "best series-1", title, 7);
      else plot.dot([total_ms.p50, price], choice.meets_deadline ? "series-0" : "late", title, 4.5);
    }
    plot.label(best.total_ms.p50, Math.max(best.price - 0.07 * top, 0.03 * top), "best");
    return plot;
  });
}
