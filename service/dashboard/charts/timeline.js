// What each worker does at the start of the first trial.
import { duration, largest, smallest } from "../base/format.js";
import { chart, legend } from "./chart.js";
import { Plot, laneAxis } from "./plot.js";
import { drawSpans, needsBinning } from "./spans.js";

/**
 * @typedef {object} Job An event. A dropout holds no worker, and has null for these numbers.
 * @property {number} client
 * @property {number} worker
 * @property {number} start_ms
 * @property {number} end_ms
 * @property {boolean} dropped
 * @property {string} [phase]
 */

const MEANINGS = ["a client's job", "one whose update was not used", "an evaluation"];

/** @param {Job} job */
function seriesOf({ phase, dropped }) {
  if (phase === "evaluate") return 2;
  return dropped ? 1 : 0;
}

/** @param {Job[]} events in order of start @param {boolean} isWhole no later job exists
 * @param {number} workers */
export function timelineChart(events, isWhole, workers) {
  const held = events.filter(({ worker }) => worker !== null);
  const starts = held.map(({ start_ms }) => start_ms);
  const startMs = held.length ? smallest(starts) : 0;
  // Past the last start, a worker would look idle only because its next job is not listed.
  const isCut = !isWhole && largest(starts) > startMs;
  const endMs = largest(isCut ? starts : held.map(({ end_ms }) => end_ms));
  const jobs = held.filter(({ start_ms }) => start_ms < endMs);
  const spans = jobs.map((job) => ({
    lane: job.worker,
    from: job.start_ms,
    to: Math.min(job.end_ms, endMs),
    series: seriesOf(job),
    title: () => `client ${job.client}: ${duration(job.end_ms - job.start_ms)}`,
  }));
  /** @type {[string, string][]} */
  const shown = [...new Set(jobs.map(seriesOf))].sort().map((i) => [`series-${i}`, MEANINGS[i]]);
  const key = needsBinning(spans.length, workers)
    ? legend(["ramp", "idle to busy"])
    : legend(...shown);
  const title = "The workers, at the start of the first trial";
  return chart({ title, note: "A gap is an idle worker.", key }, (width) => {
    const plot = new Plot(
      width,
      46 + Math.min(Math.max(workers * 18, 72), 320),
      { title: "wall clock", time: true, min: startMs, max: endMs },
      laneAxis("worker", workers),
    );
    drawSpans(plot, workers, [startMs, endMs], spans);
    return plot;
  });
}
