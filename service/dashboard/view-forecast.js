import { ask } from "./api.js";
import { chart, figures, legend, warnings } from "./cards.js";
import { svg } from "./dom.js";
import { is, requestOf } from "./fields.js";
import { counted, duration, largest, number, percent, timeUnit } from "./format.js";
import { Plot, drawSpans, needsBinning } from "./plot.js";
import { Inputs } from "./state.js";
import { poolRequest } from "./view-cluster.js";
import { dataRequests } from "./view-data.js";
import { delayRequest } from "./view-delays.js";

/**
 * @typedef {{p05: number, p50: number, p95: number}} Spread
 * @typedef {{client: number, worker: number | null, start_ms: number, end_ms: number, dropped: boolean}} Job
 * @typedef {object} Forecast
 * @property {number} workers
 * @property {{total_ms: Spread}} wall_clock
 * @property {{total_ms: Spread}} device_clock
 * @property {{workers: number, total_ms: number}[]} scaling
 */

const TIMELINE_ROUNDS = 4;
const TIMELINE_JOBS = 20000;

const inputs = new Inputs("forecast", {
  "/workers": "8",
  "/cost/overhead_ms": "800",
  "/cost/per_row_ms": "12",
  "/training/mode": "sync",
  "/training/rounds": "200",
  "/training/clients_per_round": "30",
  "/training/over_selection": "1.2",
  "/training/server_ms": "1500",
  "/training/order": "id",
  "/training/updates": "6000",
  "/training/concurrency": "30",
  "/training/buffer": "10",
  "/training/dropout": "0.05",
});

const [inRounds, inUpdates] = [is("/training/mode", "sync"), is("/training/mode", "async")];

/** @type {import("./fields.js").Section[]} */
const sections = [
  {
    title: "The pool",
    hint: "The clients and their delays come from the Data and Delays views.",
    fields: [
      { at: "/workers", label: "Workers (empty for the Cluster view's pool)", size: "wide" },
      { at: "/cost/overhead_ms", label: "Cost of a job (ms)" },
      { at: "/cost/per_row_ms", label: "and of each row (ms)" },
      { at: "/balanced", label: "Balance the data first", kind: "flag" },
      { at: "/delays/sleep", label: "A delay holds its worker", kind: "flag" },
      { at: "/delays/redraw", label: "Draw a new delay for each job", kind: "flag" },
    ],
  },
  {
    title: "Training",
    fields: [
      { at: "/training/mode", label: "Mode", choices: ["sync", "async"] },
      { at: "/training/dropout", label: "Dropout (0 to 1)" },
      { at: "/training/rounds", label: "Rounds", when: inRounds },
      {
        at: "/training/clients_per_round",
        label: "Clients a round",
        when: inRounds,
        placeholder: "all",
      },
      { at: "/training/over_selection", label: "Over-selection", when: inRounds },
      { at: "/training/deadline_ms", label: "Deadline (ms)", when: inRounds, placeholder: "none" },
      { at: "/training/server_ms", label: "Server's part (ms)", when: inRounds },
      { at: "/training/order", label: "Order", when: inRounds, choices: ["id", "largest-first"] },
      { at: "/training/updates", label: "Updates", when: inUpdates, size: "narrow" },
      {
        at: "/training/concurrency",
        label: "Concurrency",
        when: inUpdates,
        size: "narrow",
        placeholder: "all",
      },
      { at: "/training/buffer", label: "Buffer", when: inUpdates, size: "narrow" },
    ],
  },
];

/** @returns {Record<string, any>} */
function runRequest() {
  const { balanced, ...run } = requestOf(sections, inputs);
  const { split, balance } = dataRequests();
  return {
    ...run,
    pool: run.workers === undefined ? poolRequest() : undefined,
    split,
    seed: split.seed,
    balance: balanced ? balance : undefined,
    delays: { ...delayRequest(), clients: undefined, ...run.delays },
  };
}

/** The start of the first trial, which draws the same as in the whole run.
 * @param {Record<string, any>} run @param {number} jobsPerTrial */
function openingOf(run, jobsPerTrial) {
  const { rounds, updates } = run.training;
  const part = rounds
    ? {
        rounds: Math.min(
          rounds,
          TIMELINE_ROUNDS,
          Math.ceil((rounds * TIMELINE_JOBS) / jobsPerTrial),
        ),
      }
    : { updates: Math.min(updates, 200) };
  return { ...run, training: { ...run.training, ...part }, trials: 1, events: true };
}

/** @param {Forecast} plan */
function clocks({ wall_clock, device_clock }) {
  const spreads = [wall_clock.total_ms, device_clock.total_ms];
  const longest = largest(spreads.map(({ p95 }) => p95));
  const unit = timeUnit(longest);
  const note = "The median, and the range that holds 90% of the trials.";
  const key = legend(
    ["series-0", "wall clock: your simulation"],
    ["series-2", "device clock: the simulated world"],
  );
  return chart({ title: "Time to finish", note, key, half: true }, (width) => {
    const plot = new Plot(
      width,
      200,
      { title: `time (${unit.name})`, max: (1.05 * longest) / unit.ms },
      { title: "", max: 2, bands: ["wall", "device"] },
    );
    spreads.forEach(({ p05, p50, p95 }, i) => {
      const range = [p05 / unit.ms, p95 / unit.ms];
      plot.box([0, p50 / unit.ms], [i + 0.3, i + 0.7], `series-${2 * i}`, duration(p50));
      plot.line(range, [i + 0.5, i + 0.5], "whisker");
      for (const end of range) plot.line([end, end], [i + 0.38, i + 0.62], "whisker");
      plot.label(
        0,
        i + 0.18,
        `${duration(p50, unit)} (${number(range[0])} to ${number(range[1])})`,
      );
    });
    return plot;
  });
}

/** @param {Forecast} plan */
function scalingCurve({ scaling, workers: own }) {
  const longest = largest(scaling.map(({ total_ms }) => total_ms));
  const unit = timeUnit(longest);
  const max = Math.log2(scaling[scaling.length - 1].workers);
  /** @type {[number, string][]} */
  const ticks = Array.from({ length: Math.floor(max) + 1 }, (_, i) => [i, String(2 ** i)]);
  const key = legend(["series-1", "this pool"], ["series-0", "other sizes"]);
  return chart(
    { title: "Would more workers help?", note: "The wall clock's median.", key, half: true },
    (width) => {
      const plot = new Plot(
        width,
        200,
        { title: "workers", max, ticks },
        { title: `time (${unit.name})`, max: longest / unit.ms },
      );
      plot.curve(
        scaling.map(({ workers, total_ms }) => [Math.log2(workers), total_ms / unit.ms]),
        "series-0",
      );
      for (const { workers, total_ms } of scaling) {
        const dot = {
          cx: plot.x(Math.log2(workers)),
          cy: plot.y(total_ms / unit.ms),
          r: workers === own ? 6 : 3.5,
        };
        plot.marks.push(
          svg(
            "circle",
            { ...dot, class: workers === own ? "series-1" : "series-0" },
            svg("title", {}, `${counted(workers, "worker")}: ${duration(total_ms)}`),
          ),
        );
      }
      return plot;
    },
  );
}

/** @param {Job[]} events @param {number} workers */
function timeline(events, workers) {
  const jobs = events.filter(({ worker }) => worker !== null);
  const endMs = largest(jobs.map(({ end_ms }) => end_ms));
  const unit = timeUnit(endMs);
  const spans = jobs.map(({ client, worker, start_ms, end_ms, dropped }) => ({
    lane: worker ?? 0,
    from: start_ms / unit.ms,
    to: end_ms / unit.ms,
    series: dropped ? 1 : 0,
    title: () => `client ${client}: ${duration(end_ms - start_ms)}`,
  }));
  const key = needsBinning(spans.length, workers)
    ? legend(["ramp", "idle to busy"])
    : legend(["series-0", "a client's job"], ["series-1", "one that came too late to count"]);
  return chart(
    { title: "The workers, at the start of one trial", note: "A gap is an idle worker.", key },
    (width) => {
      const plot = new Plot(
        width,
        46 + Math.min(Math.max(workers * 18, 72), 320),
        { title: `wall clock (${unit.name})`, max: endMs / unit.ms },
        {
          title: "worker",
          max: workers,
          whole: true,
          downward: true,
          bands: workers > 80 ? undefined : Array.from({ length: workers }, (_, i) => String(i)),
        },
      );
      drawSpans(plot, workers, [0, endMs / unit.ms], spans);
      return plot;
    },
  );
}

/** @type {import("./panel.js").View} */
export const forecast = {
  title: "Forecast",
  question: "How long will it take, and would more hardware help?",
  inputs,
  sections,
  borrows: {
    pool: "cluster",
    listing: "cluster",
    pods: "cluster",
    split: "data",
    balance: "data",
    seed: "data",
    delays: "delays",
  },
  call: () => ({ path: "v1/run-plan", body: runRequest() }),

  async draw(signal) {
    const body = runRequest();
    const plan = await ask({ path: "v1/run-plan", body }, signal);
    const opening = await ask(
      { path: "v1/run-plan", body: openingOf(body, plan.jobs / plan.trials) },
      signal,
    );
    const { wall_clock: wall, device_clock: device } = plan;
    const staleness =
      device.staleness && `the rest are ${number(device.staleness.mean)} versions stale`;
    return [
      figures(
        [
          "Your simulation takes",
          duration(wall.total_ms.p50),
          `on ${counted(plan.workers, "worker")}`,
        ],
        ["Real devices would take", duration(device.total_ms.p50), counted(plan.clients, "client")],
        ["Workers busy", percent(wall.utilization), `over ${counted(plan.trials, "trial")}`],
        ["Updates not used", percent(device.dropped_fraction), staleness],
      ),
      ...warnings(plan),
      clocks(plan),
      scalingCurve(plan),
      timeline(opening.events, plan.workers),
    ];
  },
};
