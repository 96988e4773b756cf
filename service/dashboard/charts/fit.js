// The fitted cost of a job, drawn over the timings that it was fitted to.
import { counted, duration, largest, number } from "../base/format.js";
import { chart, legend } from "./chart.js";
import { Plot } from "./plot.js";

/**
 * @typedef {object} Fit
 * @property {string} name
 * @property {{overhead_ms: number, per_row_ms: number}} cost
 * @property {{rows: number, ms: number}[]} points
 */

const MOST_DOTS = 1000;

/** @param {Fit["cost"]} cost */
export function describeCost({ overhead_ms, per_row_ms }) {
  if (!per_row_ms) return `${duration(overhead_ms)} a job`;
  const perRow = `${duration(per_row_ms)} a row`;
  return overhead_ms ? `${duration(overhead_ms)} a job and ${perRow}` : perRow;
}

/** @param {Fit[]} fits @param {string} note */
export function fitChart(fits, note) {
  const mostRows = 1.05 * largest(fits.flatMap(({ points }) => points.map(({ rows }) => rows)));
  /** @param {Fit} fit @param {number} rows */
  const fitted = ({ cost }, rows) => cost.overhead_ms + cost.per_row_ms * rows;
  const longestMs = largest(
    fits.flatMap((fit) => [fitted(fit, mostRows), ...fit.points.map(({ ms }) => ms)]),
  );
  const every = Math.ceil(largest(fits.map(({ points }) => points.length)) / MOST_DOTS);
  /** @type {[string, string][]} */
  const keys = fits.map(({ name, cost }, i) => [
    `series-${2 * i}`,
    `${name}: ${describeCost(cost)}`,
  ]);
  const thinned = every > 1 ? ` One job in ${number(every)} is drawn.` : "";
  return chart(
    { title: "The fitted cost", note: note + thinned, key: legend(...keys) },
    (width) => {
      const plot = new Plot(
        width,
        240,
        { title: "rows", max: mostRows, whole: true },
        { title: "a job's time", time: true, max: 1.05 * longestMs },
      );
      fits.forEach((fit, i) => {
        for (const { rows, ms } of fit.points.filter((_, point) => point % every === 0))
          plot.dot([rows, ms], `pale series-${2 * i}`, `${counted(rows, "row")}: ${duration(ms)}`);
        plot.curve(
          [0, mostRows].map((rows) => [rows, fitted(fit, rows)]),
          `series-${2 * i}`,
        );
      });
      return plot;
    },
  );
}
