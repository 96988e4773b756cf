import { ask } from "../base/api.js";
import { asCsv } from "../base/csv.js";
import { button, html } from "../base/dom.js";
import { counted, duration, number } from "../base/format.js";
import { barList } from "../charts/bars.js";
import { chart } from "../charts/chart.js";
import { RUN, statsForm } from "../forms/stats.js";
import { card, hint } from "../page/cards.js";
import { notify } from "../page/notice.js";
import { plan } from "../plan/store.js";
import { lossOf } from "./lost-runs.js";
import { runningJob } from "./running-job.js";

const MOST_RUN_BUTTONS = 30;
const ORIGINS = { "": "stats/run" };
const EXAMPLE_REPORT = {
  id: "example",
  workers: 8,
  timings_ms: {
    execution: 412000,
    setup: 9500,
    gradient_compute: 268000,
    aggregation: 31000,
    model_broadcast: 74000,
    validation: 22000,
  },
};

/** @param {string} run */
const showRun = (run) => plan.edit({ "stats/run": run });

/** @param {string} title @param {[name: string, ms: number][]} times @param {string} note */
function timeChart(title, times, note) {
  const bars = times
    .sort((a, b) => b[1] - a[1])
    .map(([name, ms]) => ({ name, value: ms, label: duration(ms) }));
  return chart({ title, note }, (width) => barList(width, { title: "time", time: true }, bars));
}

function invitation() {
  const send = () =>
    ask({ path: "stats?run=example", body: EXAMPLE_REPORT }).then(
      () => showRun("example"),
      (error) => notify(`The example was not reported. ${error.message}`),
    );
  const url = new URL("stats?run=NAME", location.href);
  const made = card(
    "This run has no timings yet",
    html("p", {}, "A training job reports them like this:"),
    html("pre", {}, `curl '${url}' -d '{"workers": 4, "timings_ms": {"setup": 250}}'`),
    button("Report an example run", send, { id: "send-example" }),
  );
  return Object.assign(made, { id: "invitation" });
}

/** @param {string[]} runs @param {string} current */
function runsCard(runs, current) {
  const buttons = runs.slice(0, MOST_RUN_BUTTONS).map((run) =>
    button(run, () => showRun(run), {
      id: `run:${run}`,
      "aria-pressed": String(run === current),
    }),
  );
  const others = runs.length - buttons.length;
  return card(
    "Runs that have reported",
    html("div", { class: "buttons", id: "runs" }, ...buttons),
    runs.length === 0 && hint("No named run has yet."),
    others > 0 && hint(`The list under Run has ${number(others)} more.`),
  );
}

/** @param {{service: Record<string, {requests: number, time_ms: number}>}} totals */
function serviceChart({ service }) {
  /** @type {[string, number][]} */
  const times = Object.entries(service)
    .filter(([, { requests }]) => requests > 0)
    .map(([path, { time_ms }]) => [path, time_ms]);
  const note = `This process has answered on ${counted(times.length, "path")}.`;
  return timeChart("fedplan's own time", times, note);
}

/** @param {import("../base/api.js").Call} call */
async function timerTable(call) {
  const { timings_ms } = await ask(call);
  return asCsv([["timer", "total_ms"], ...Object.entries(timings_ms)]);
}

/** @param {any} totals @returns {import("../page/cards.js").Figure[]} */
function figuresOf({ workers, mode, since }) {
  const start =
    since && new Date(since).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [
    ["Workers", number(workers), mode],
    ["Counting since", start || "not yet", "refreshed each second"],
  ];
}

/** @type {import("../page/panel.js").View} */
export const stats = {
  question: "How far is the run, and where did the time go?",
  form: statsForm,
  refreshMs: 1000,

  async answer(signal) {
    const run = plan.get("stats/run");
    const call = {
      path: run ? `stats?${new URLSearchParams({ run })}` : "stats",
      origins: ORIGINS,
    };
    const [totals, { runs }] = await Promise.all([
      ask(call, signal),
      ask({ path: "stats/runs" }, signal),
    ]);
    RUN.choices = [["", "the default run"], ...runs];
    const job = totals.phases ? await runningJob(run, totals.phases, signal) : undefined;
    /** @type {[string, number][]} */
    const timers = Object.entries(totals.timings_ms).filter(([, ms]) => ms > 0);
    const note = "Totals over all reports. One timer may include another.";
    return {
      figures: job?.figures ?? figuresOf(totals),
      findings: [...lossOf(run, totals, runs), ...(job?.findings ?? [])],
      cards: [
        runsCard(runs, run),
        job?.card,
        timers.length ? timeChart("The run's timers", timers, note) : !job && invitation(),
        serviceChart(totals),
      ],
      calls: job ? [call, job.call] : [call],
      downloads: [
        { label: "Download the table", file: "stats.csv", text: () => timerTable(call) },
        ...(job ? [job.download] : []),
      ],
    };
  },
};
