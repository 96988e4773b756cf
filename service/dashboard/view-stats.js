import { ask } from "./api.js";
import { chart, figures } from "./cards.js";
import { button, html } from "./dom.js";
import { counted, duration, largest, number, timeUnit } from "./format.js";
import { barList } from "./plot.js";
import { Inputs, linkWith } from "./state.js";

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

const inputs = new Inputs("stats", {});

/** @type {import("./fields.js").Field} */
const runField = {
  at: "/run",
  label: "Run",
  size: "wide",
  choices: [""],
  placeholder: "the default run",
};

/** @param {string} title @param {[name: string, ms: number][]} times @param {string} note */
function timeChart(title, times, note) {
  const unit = timeUnit(largest(times.map(([, ms]) => ms)));
  const bars = times
    .sort((a, b) => b[1] - a[1])
    .map(([name, ms]) => ({ name, value: ms / unit.ms, label: duration(ms) }));
  return chart({ title, note }, (width) => barList(width, `time (${unit.name})`, bars));
}

function invitation() {
  const failure = html("p", { class: "error" });
  const send = button("Report an example run", () =>
    ask({ path: "stats?run=example", body: EXAMPLE_REPORT }).then(
      () => (location.hash = linkWith({ "stats/run": "example" })),
      (error) => (failure.textContent = error.message),
    ),
  );
  send.id = "send-example";
  return html(
    "div",
    { class: "card" },
    html("h3", {}, "This run has no timings yet"),
    html("p", {}, "A training job reports them like this:"),
    html(
      "pre",
      {},
      `curl '${new URL("stats?run=NAME", location.href)}' -d '{"workers": 4, "timings_ms": {"setup": 250}}'`,
    ),
    send,
    failure,
  );
}

/** @type {import("./panel.js").View} */
export const stats = {
  title: "Stats",
  question: "Where did the time go?",
  inputs,
  sections: [{ title: "Reports", hint: "Refreshed each second.", fields: [runField] }],
  refreshMs: 1000,
  call: () => ({
    path: inputs.get("/run")
      ? `stats?${new URLSearchParams({ run: inputs.get("/run") })}`
      : "stats",
  }),
  fieldFor: () => "/run",

  async table() {
    const { timings_ms } = await ask(this.call());
    return `timer,total_ms\n${Object.entries(timings_ms)
      .map((row) => `${row.join(",")}\n`)
      .join("")}`;
  },

  async draw(signal) {
    const [totals, { runs }] = await Promise.all([
      ask(this.call(), signal),
      ask({ path: "stats/runs" }, signal),
    ]);
    runField.choices = [...new Set(["", ...runs, inputs.get("/run")])];
    /** @type {[string, number][]} */
    const timers = Object.entries(totals.timings_ms).filter(([, ms]) => ms > 0);
    /** @type {[string, number][]} */
    const endpoints = Object.entries(totals.service)
      .filter(([, { requests }]) => requests > 0)
      .map(([path, { time_ms }]) => [path, time_ms]);
    return [
      figures(
        ["Workers", number(totals.workers)],
        ["Mode", totals.mode],
        [
          "Counting since",
          totals.since
            ? new Date(totals.since).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })
            : "not yet",
        ],
      ),
      timers.length
        ? timeChart(
            "The run's timers",
            timers,
            "Totals over all reports. One timer may include another.",
          )
        : invitation(),
      timeChart(
        "fedplan's own time",
        endpoints,
        `This process has answered on ${counted(endpoints.length, "path")}.`,
      ),
    ];
  },
};
