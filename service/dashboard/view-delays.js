import { ask } from "./api.js";
import { chart, figures, warnings } from "./cards.js";
import { is, requestOf } from "./fields.js";
import { counted, duration, largest, timeUnit } from "./format.js";
import { Plot, bins } from "./plot.js";
import { Inputs } from "./state.js";

/** @typedef {{delays_ms: number[], summary: {p50_ms: number, p95_ms: number, max_ms: number}}} Delays */

const inputs = new Inputs("delays", {
  "/type": "lognormal",
  "/clients": "1000",
  "/median_ms": "2000",
  "/sigma": "0.7",
  "/min_ms": "500",
  "/max_ms": "5000",
  "/mean_ms": "2000",
  "/stddev_ms": "600",
  "/scale_ms": "2000",
  "/alpha": "2.5",
  "/samples_ms": "400 650 700 900 1500 6000",
  "/groups": "2",
  "/groups/0/fraction": "0.7",
  "/groups/0/delay_ms": "0",
  "/groups/1/fraction": "0.3",
  "/groups/1/delay_ms": "5000",
  "/seed": "0",
});

/** @type {import("./fields.js").Section[]} */
const sections = [
  {
    title: "Delays",
    fields: [
      {
        at: "/type",
        label: "Distribution",
        size: "wide",
        choices: [
          "lognormal",
          "delay-groups",
          "uniform",
          "normal",
          "half-normal",
          "exponential",
          "pareto",
          "trace",
          "none",
        ],
      },
      { at: "/median_ms", label: "Median (ms)", when: is("/type", "lognormal") },
      { at: "/sigma", label: "Sigma", when: is("/type", "lognormal") },
      { at: "/min_ms", label: "Least (ms)", when: is("/type", "uniform", "pareto") },
      { at: "/max_ms", label: "Most (ms)", when: is("/type", "uniform") },
      { at: "/alpha", label: "Alpha", when: is("/type", "pareto") },
      { at: "/mean_ms", label: "Mean (ms)", when: is("/type", "normal", "exponential") },
      { at: "/stddev_ms", label: "Deviation (ms)", when: is("/type", "normal") },
      { at: "/scale_ms", label: "Scale (ms)", when: is("/type", "half-normal") },
      {
        at: "/samples_ms",
        label: "Your measurements (ms)",
        kind: "numbers",
        size: "wide",
        when: is("/type", "trace"),
      },
      { at: "/cap_ms", label: "Cap (ms)", placeholder: "none" },
      { at: "/clients", label: "Clients" },
      { at: "/seed", label: "Seed" },
    ],
  },
  {
    title: "Groups",
    rows: { at: "/groups", noun: "group" },
    when: is("/type", "delay-groups"),
    fields: [
      { at: "/fraction", label: "Fraction of clients" },
      { at: "/delay_ms", label: "Delay (ms)" },
    ],
  },
];

export const delayRequest = () => requestOf(sections, inputs);

/** @param {Delays} plan */
function histogram({ delays_ms, summary }) {
  const unit = timeUnit(summary.max_ms);
  const max = summary.max_ms / unit.ms || 1;
  return chart({ title: "The distribution" }, (width) => {
    const counts = Array(Math.floor(Math.min(width / 9, 70))).fill(0);
    const step = max / counts.length;
    for (const ms of delays_ms)
      counts[Math.min(Math.floor(ms / unit.ms / step), counts.length - 1)]++;
    const top = largest(counts) * 1.2;
    const plot = new Plot(
      width,
      260,
      { title: `delay (${unit.name})`, max },
      { title: "clients", max: top, whole: true },
    );
    counts.forEach((count, i) =>
      plot.box(
        [i * step, (i + 1) * step],
        [0, count],
        "seam series-0",
        `${counted(count, "client")} from ${duration(i * step * unit.ms)}`,
      ),
    );
    Object.entries({ median: summary.p50_ms, p95: summary.p95_ms }).forEach(([name, ms], i) => {
      plot.line([ms / unit.ms, ms / unit.ms], [0, top * (1 - 0.08 * i)], "mark");
      plot.label(ms / unit.ms, top * (0.97 - 0.08 * i), `${name} ${duration(ms)}`);
    });
    return plot;
  });
}

/** @param {Delays} plan */
function percentiles({ delays_ms, summary }) {
  const unit = timeUnit(summary.max_ms);
  const sorted = Float64Array.from(delays_ms).sort();
  return chart(
    { title: "Percentiles", note: "How long a round waits to hear from a share of its clients." },
    (width) => {
      const plot = new Plot(
        width,
        220,
        { title: "clients heard from (%)", max: 100 },
        { title: `delay (${unit.name})`, max: summary.max_ms / unit.ms },
      );
      plot.curve(
        bins(sorted.length, width).flatMap((bin) =>
          bin.map((at) => [(100 * at) / sorted.length, sorted[bin[1] - 1] / unit.ms]),
        ),
        "series-0",
      );
      return plot;
    },
  );
}

/** @type {import("./panel.js").View} */
export const delays = {
  title: "Delays",
  question: "Which clients are slow, and by how much?",
  inputs,
  sections,
  call: () => ({ path: "v1/delay-schedule", body: delayRequest() }),

  async draw(signal) {
    const plan = await ask(this.call(), signal);
    const { summary } = plan;
    return [
      figures(
        ["Median", duration(summary.p50_ms)],
        ["Mean", duration(summary.mean_ms)],
        ["95th percentile", duration(summary.p95_ms)],
        ["Slowest", duration(summary.max_ms), `client ${plan.delays_ms.indexOf(summary.max_ms)}`],
      ),
      ...warnings(plan),
      histogram(plan),
      percentiles(plan),
    ];
  },
};
