import { ask, findingsOf, inFormat } from "../base/api.js";
import { band, counted, duration, number, percent } from "../base/format.js";
import { clockChart, scalingChart } from "../charts/clocks.js";
import { fitChart } from "../charts/fit.js";
import { timelineChart } from "../charts/timeline.js";
import { RUN_ORIGINS, forecastForm, poolOfRun, runRequest } from "../forms/forecast.js";
import { warnOfUnknownClient } from "../forms/workload.js";
import { csvDownload, sourcesCard } from "../page/cards.js";
import { sourcesOf } from "./sources.js";
import { workloadCard } from "./workload.js";

/** @typedef {import("./sources.js").Json} Json */
/** @typedef {import("../page/cards.js").Figure} Figure */

/** Below this share of the time, a difference is not worth a number. */
const LEAST_SAVING = 0.0005;
const SHOWN_ROUNDS = 3;
const SHOWN_UPDATES = 200;
const MOST_EVENTS = 20000;

/** @param {Json} forecast @returns {Figure[]} */
function figuresOf({ wall_clock: wall, device_clock: device, workers, clients, trials }) {
  const { staleness } = device;
  /** @type {Figure} */
  const last = staleness
    ? [
        "Staleness",
        number(staleness.mean),
        `mean; p95 ${number(staleness.p95)}, maximum ${number(staleness.max)}`,
      ]
    : ["Updates not used", percent(device.dropped_fraction), `over ${counted(trials, "trial")}`];
  return [
    ["Your simulation takes", duration(wall.total_ms.p50), band(wall.total_ms)],
    ["Real devices would take", duration(device.total_ms.p50), counted(clients, "client")],
    ["Workers busy", percent(wall.utilization), `of ${counted(workers, "worker")}`],
    last,
    ...(staleness && device.dropped_fraction
      ? [/** @type {Figure} */ (["Updates not used", percent(device.dropped_fraction)])]
      : []),
  ];
}

/** @param {import("../base/api.js").Call} call @param {Json} forecast @param {AbortSignal} signal */
async function askOneMoreWorker(call, { workers, scaling, flower }, signal) {
  // The default curve ends where no more workers can run, but sizes that are asked for do not.
  if (flower && flower.at_once < flower.pool_size)
    return "One more worker saves nothing, since Flower is at its cap.";
  if (scaling.at(-1).workers <= workers) return "One more worker saves nothing.";
  const body = { ...call.body, scaling_workers: [workers, workers + 1] };
  const reply = await ask({ ...call, body }, signal);
  const [nowMs, thenMs] = reply.scaling.map((/** @type {Json} */ point) => point.total_ms);
  const savedMs = nowMs - thenMs;
  if (Math.abs(savedMs) <= LEAST_SAVING * nowMs) return "One more worker saves nothing.";
  if (savedMs < 0) return `One more worker saves nothing: it adds ${duration(-savedMs)}.`;
  return `One more worker saves ${duration(savedMs)}, which is ${percent(savedMs / nowMs)}.`;
}

/** @param {import("../base/api.js").Call} call */
function eventsCall(call, more = {}) {
  return { ...call, body: { ...call.body, trials: 1, events: true, ...more } };
}

/** The first jobs of the whole first trial. A shorter run would lack the slow jobs at its end.
 * @param {import("../base/api.js").Call} call @param {Json} forecast @param {AbortSignal} signal */
async function askTimeline(call, { jobs, trials, workers }, signal) {
  const rounds = call.body?.training.rounds;
  const wanted = rounds
    ? (SHOWN_ROUNDS * jobs) / trials / rounds
    : Math.max(8 * workers, SHOWN_UPDATES);
  const most = Math.min(Math.ceil(wanted) + 1, MOST_EVENTS);
  const { events } = await ask(eventsCall(call, { max_events: most }), signal);
  return timelineChart(events, events.length < most, workers);
}

/** @param {Json} pilot */
function describePilot({ rounds, jobs, jobs_missing, set_aside, drift, drift_widens_range }) {
  const aside = [
    set_aside.warmup_rounds && `${counted(set_aside.warmup_rounds, "round")} of warm-up`,
    set_aside.wild_jobs && counted(set_aside.wild_jobs, "wild timing"),
    set_aside.repeated_phases && counted(set_aside.repeated_phases, "repeated phase"),
    set_aside.cut_line && "a last line that was cut short",
  ].filter(Boolean);
  return (
    `The trace has ${counted(jobs, "job")} in ${counted(rounds, "round")}.` +
    (jobs_missing ? ` ${number(jobs_missing)} more did not report.` : "") +
    (aside.length ? ` Set aside: ${aside.join(", ")}.` : "") +
    (drift_widens_range
      ? ` The machine's speed drifted by ${percent(drift)}, which widens the range.`
      : "")
  );
}

/** @param {Json} forecast */
function fitCard({ pilot, cost }) {
  const costs = pilot
    ? { training: pilot.train.cost, evaluation: pilot.evaluate?.cost }
    : { training: cost };
  const fits = Object.entries(costs)
    .filter(([, each]) => each?.samples)
    .map(([name, each]) => ({ name, cost: each, points: each.samples }));
  if (fits.length === 0) return undefined;
  const miss = `The line misses a typical job by ${duration(fits[0].cost.rmse_ms)}.`;
  return fitChart(fits, pilot ? `${describePilot(pilot)} ${miss}` : miss);
}

/** @type {import("../page/panel.js").View} */
export const forecast = {
  question: "How long will it take, and would more hardware help?",
  form: forecastForm,

  async answer(signal) {
    const body = { ...poolOfRun(), ...runRequest() };
    const hardware = body.flower ?? body.pool;
    const call = { path: "v1/run-plan", body, origins: RUN_ORIGINS };
    const reply = await ask(call, signal);
    const [saving, timeline] = await Promise.all([
      askOneMoreWorker(call, reply, signal),
      askTimeline(call, reply, signal),
    ]);
    return {
      figures: figuresOf(reply),
      findings: [
        ...(hardware ? warnOfUnknownClient(hardware, Boolean(body.flower && body.pilot)) : []),
        ...findingsOf(call, reply),
      ],
      cards: [
        sourcesCard(sourcesOf(body, reply)),
        workloadCard(reply.workload),
        clockChart(reply.wall_clock.total_ms, reply.device_clock.total_ms),
        scalingChart(reply.scaling, reply.workers, saving),
        fitCard(reply),
        timeline,
      ],
      calls: [call, { ...inFormat(eventsCall(call), "csv"), saveAs: "events.csv" }],
      downloads: [
        csvDownload("forecast.csv", call),
        csvDownload("events.csv", eventsCall(call), "Download the events"),
      ],
    };
  },
};
