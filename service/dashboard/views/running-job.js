// The part of Stats for a run that reports its phases: how far it is, and how long it still takes.
import { ask, askText } from "../base/api.js";
import { button, html } from "../base/dom.js";
import { band, duration, number } from "../base/format.js";
import { chart, legend } from "../charts/chart.js";
import { drawWhisker } from "../charts/clocks.js";
import { Plot } from "../charts/plot.js";
import { statsForm } from "../forms/stats.js";
import { requestOf } from "../input/fields.js";
import { notify } from "../page/notice.js";
import { goTo } from "../plan/session.js";
import { plan } from "../plan/store.js";

/**
 * @typedef {object} Progress
 * @property {number} rounds
 * @property {number} rounds_done
 * @property {number} elapsed_ms
 * @property {import("../base/format.js").Spread | null} remaining_ms
 */

/** @param {Progress} progress @returns {import("../page/cards.js").Figure} */
function remainingFigure({ rounds, rounds_done, remaining_ms }) {
  if (rounds_done >= rounds) return ["Time that remains", "none", "unless it runs more rounds"];
  if (!remaining_ms) return ["Time that remains", "not known", "until a warm round has ended"];
  return ["Time that remains", duration(remaining_ms.p50), band(remaining_ms)];
}

/** @param {Progress} progress */
function progressChart({ elapsed_ms, remaining_ms }) {
  const { p05, p50, p95 } = remaining_ms ?? { p05: 0, p50: 0, p95: 0 };
  const key = legend(["series-0", "so far"], ["idle", "to come, with the range of 90%"]);
  return chart({ title: "The running job", key }, (width) => {
    const plot = new Plot(
      width,
      96,
      { title: "time from its start", time: true, max: 1.02 * (elapsed_ms + p95) },
      { title: "", max: 1, bands: [""] },
    );
    plot.box([0, elapsed_ms], [0.2, 0.8], "series-0", duration(elapsed_ms));
    plot.box([elapsed_ms, elapsed_ms + p50], [0.2, 0.8], "idle", duration(p50));
    if (p95) drawWhisker(plot, [elapsed_ms + p05, elapsed_ms + p95], 0.5);
    return plot;
  });
}

/** @param {import("../base/api.js").Call} traceCall */
function carryToForecast(traceCall) {
  askText(traceCall).then(
    (trace) => {
      plan.edit({ "forecast/pilot": trace, "forecast/training/mode": "sync" });
      goTo("forecast");
    },
    (error) => notify(`The trace was not fetched. ${error.message}`),
  );
}

/** @param {string} run @param {AbortSignal} signal */
export async function runningJob(run, signal) {
  const { rounds } = requestOf(statsForm, ({ at }) => at === "/rounds");
  const query = new URLSearchParams(run ? { run } : {});
  const traceCall = { path: `stats/trace?${query}` };
  if (rounds !== undefined) query.set("rounds", rounds);
  const call = { path: `stats/forecast?${query}`, origins: { "": "forecast/training/rounds" } };
  const progress = await ask(call, signal);
  const card = progressChart(progress);
  const carry = button("Use its trace in Forecast", () => carryToForecast(traceCall));
  card.append(html("div", { class: "buttons" }, carry));
  /** @type {import("../page/cards.js").Figure[]} */
  const figures = [
    [
      "Rounds done",
      `${number(progress.rounds_done)} of ${number(progress.rounds)}`,
      "refreshed each second",
    ],
    remainingFigure(progress),
    ["So far", duration(progress.elapsed_ms)],
  ];
  const download = {
    label: "Download the trace",
    file: "trace.jsonl",
    text: () => askText(traceCall),
  };
  return { figures, card, call, download, warnings: progress.warnings };
}
