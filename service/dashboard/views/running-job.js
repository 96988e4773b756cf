// The part of Stats for a run that reports its phases: how far it is, and how long it still takes.
import { ask, askText, findingsOf } from "../base/api.js";
import { button, html } from "../base/dom.js";
import { band, duration, number } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { chart, legend } from "../charts/chart.js";
import { drawWhisker } from "../charts/clocks.js";
import { Plot } from "../charts/plot.js";
import { roundsKey, statsForm } from "../forms/stats.js";
import { partOf } from "../input/fields.js";
import { notify, offerUndo } from "../page/notice.js";
import { goTo } from "../plan/session.js";
import { plan } from "../plan/store.js";

/**
 * @typedef {object} Progress
 * @property {number | null} rounds Null if neither the trace nor the user has said.
 * @property {number} jobs_sent
 * @property {number} jobs_missing
 * @property {number} rounds_done
 * @property {number} elapsed_ms
 * @property {import("../base/format.js").Spread | null} remaining_ms
 */

/** @param {Progress} progress @returns {import("../page/cards.js").Figure} */
function remainingFigure({ rounds, rounds_done, remaining_ms }) {
  if (!rounds) return ["Time that remains", "not known", "until you give this run's rounds"];
  if (rounds_done >= rounds) return ["Time that remains", "none", "unless it runs more rounds"];
  if (!remaining_ms) return ["Time that remains", "not known", "until a warm round has ended"];
  return ["Time that remains", duration(remaining_ms.p50), band(remaining_ms)];
}

/** @param {Progress} progress @returns {import("../page/cards.js").Figure} */
function roundsFigure({ rounds, rounds_done }) {
  if (rounds && rounds_done > rounds)
    return ["Rounds done", number(rounds_done), `more than the ${number(rounds)} expected`];
  const total = rounds ? ` of ${number(rounds)}` : "";
  return ["Rounds done", number(rounds_done) + total, "refreshed each second"];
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

/** @param {import("../base/api.js").Call} traceCall @param {number | undefined} typedRounds */
function carryToForecast(traceCall, typedRounds) {
  const key = "forecast/training/rounds";
  askText(traceCall).then(
    (trace) => {
      const rounds = typedRounds && !plan.isTyped(key) ? { [key]: String(typedRounds) } : undefined;
      plan.edit({ "forecast/pilot": trace, "forecast/training/mode": "sync", ...rounds });
      goTo("forecast");
      offerUndo("The run's trace is now the plan's.");
    },
    (error) => notify(`The trace was not fetched. ${error.message}`),
  );
}

/** @param {string} route @param {string} run @param {number} [rounds] */
function callOf(route, run, rounds) {
  const query = new URLSearchParams(run ? { run } : {});
  if (rounds !== undefined) query.set("rounds", String(rounds));
  return { path: `stats/${route}?${query}`, origins: { "": roundsKey() } };
}

/** The run and the phases at which the server last found no rounds in a trace. It counts each
 * refusal as an error, so it is not asked again each second. */
let knownToLackRounds = "";

/** Where nobody has said the rounds, any number serves to learn how far the run is.
 * @param {string} run @param {number} phases @param {number | undefined} rounds as typed
 * @param {AbortSignal} signal */
async function askProgress(run, phases, rounds, signal) {
  const state = `${phases} ${run}`;
  if (rounds !== undefined || knownToLackRounds !== state) {
    const call = callOf("forecast", run, rounds);
    try {
      return { call, progress: await ask(call, signal) };
    } catch (error) {
      if (rounds !== undefined || !(error instanceof Refusal) || error.status !== 422) throw error;
      knownToLackRounds = state;
    }
  }
  const call = callOf("forecast", run, phases + 1);
  return { call, progress: { ...(await ask(call, signal)), rounds: null, remaining_ms: null } };
}

/** @param {string} run @param {number} phases that it has reported @param {AbortSignal} signal */
export async function runningJob(run, phases, signal) {
  const { rounds } = partOf(statsForm, "/rounds");
  const traceCall = callOf("trace", run);
  const { call, progress } = await askProgress(run, phases, rounds, signal);
  const card = progressChart(progress);
  card.id = "running-job";
  const carry = button("Use its trace in Forecast", () => carryToForecast(traceCall, rounds));
  card.append(html("div", { class: "buttons" }, carry));
  /** @type {import("../page/cards.js").Figure[]} */
  const figures = [
    roundsFigure(progress),
    remainingFigure(progress),
    ["So far", duration(progress.elapsed_ms)],
  ];
  if (progress.jobs_sent)
    figures.push([
      "Jobs missing",
      number(progress.jobs_missing),
      `of ${number(progress.jobs_sent)} sent`,
    ]);
  const download = {
    label: "Download the trace",
    file: "trace.jsonl",
    text: () => askText(traceCall),
  };
  return { figures, card, call, download, findings: findingsOf(call, progress) };
}
