import { ask } from "./api.js";
import { chart, figures, legend, warnings } from "./cards.js";
import { requestOf } from "./fields.js";
import { counted, largest, number, percent, sum } from "./format.js";
import { Plot, binName, bins, drawSpans, needsBinning } from "./plot.js";
import { Inputs } from "./state.js";

/** @typedef {{id: string | number, ranges: {core: number, begin: number, end: number}[]}} Group */

const SERIES = 6;

const inputs = new Inputs("allocation", {
  "/cores": "6",
  "/strategy": "descending-share",
  "/groups": "3",
  "/groups/0/id": "decode",
  "/groups/0/iterations": "1200",
  "/groups/0/shares": "0.3 0.25 0.15 0.1",
  "/groups/1/id": "augment",
  "/groups/1/iterations": "1800",
  "/groups/2/id": "aggregate",
  "/groups/2/iterations": "400",
  "/groups/2/shares": "0 0 0 0 0 1",
  "/groups/2/stateful": "true",
});

/** @type {import("./fields.js").Section[]} */
const sections = [
  {
    title: "The machine",
    fields: [
      { at: "/cores", label: "Cores", size: "wide" },
      {
        at: "/strategy",
        label: "Strategy",
        size: "wide",
        choices: ["descending-share", "proportional", "even"],
      },
    ],
  },
  {
    title: "Groups of work",
    rows: { at: "/groups", noun: "group" },
    fields: [
      { at: "/id", label: "Name", kind: "text" },
      { at: "/iterations", label: "Iterations" },
      {
        at: "/shares",
        label: "Each core's share",
        kind: "numbers",
        size: "wide",
        placeholder: "equal",
      },
      { at: "/stateful", label: "Stateful: never split", kind: "flag" },
    ],
  },
];

/** @param {number} cores @returns {import("./plot.js").Axis} */
function coreAxis(cores) {
  const bands = cores > 80 ? undefined : Array.from({ length: cores }, (_, core) => String(core));
  return { title: "core", max: cores, whole: true, downward: true, bands };
}

/** @param {number} cores */
const heightFor = (cores) => 46 + Math.min(Math.max(cores * 26, 78), 320);

/** The groups are laid end to end.
 * @param {Group[]} groups @param {number} cores */
function rangeChart(groups, cores) {
  let total = 0;
  const spans = groups.flatMap(({ id, ranges }, index) => {
    const offset = total;
    total += sum(ranges.map(({ begin, end }) => end - begin));
    return ranges.map(({ core, begin, end }) => ({
      lane: core,
      from: offset + begin,
      to: offset + end,
      series: index % SERIES,
      title: () => `${id}: iterations ${begin} to ${end - 1} on core ${core}`,
    }));
  });
  const key = needsBinning(spans.length, cores)
    ? legend(["ramp", "few to many iterations"])
    : legend(
        ...groups.map(
          ({ id }, i) => /** @type {[string, string]} */ ([`series-${i % SERIES}`, String(id)]),
        ),
      );
  return chart({ title: "Ranges on cores", key }, (width) => {
    const plot = new Plot(
      width,
      heightFor(cores),
      { title: "iterations, group after group", max: total, whole: true },
      coreAxis(cores),
    );
    drawSpans(plot, cores, [0, total], spans);
    return plot;
  });
}

/** @param {number[]} loads */
function loadChart(loads) {
  return chart(
    { title: "The load of each core", note: "The dashed line is an even load." },
    (width) => {
      const plot = new Plot(
        width,
        heightFor(loads.length),
        { title: "iterations", max: largest(loads), whole: true },
        coreAxis(loads.length),
      );
      for (const bin of bins(loads.length, 80)) {
        const load = largest(loads.slice(...bin));
        plot.box(
          [0, load],
          [bin[0] + 0.08, bin[1] - 0.08],
          "series-0",
          `${binName("core", bin)}: ${number(load)}`,
        );
      }
      const even = sum(loads) / loads.length;
      plot.line([even, even], [0, loads.length], "mark");
      return plot;
    },
  );
}

/** @type {import("./panel.js").View} */
export const allocation = {
  title: "Allocation",
  question: "Which core does what?",
  inputs,
  sections,
  call: () => ({ path: "v1/allocation-plan", body: requestOf(sections, inputs) }),

  async draw(signal) {
    const plan = await ask(this.call(), signal);
    /** @type {number[]} */
    const loads = plan.cores.map((/** @type {{iterations: number}} */ core) => core.iterations);
    const [most, total] = [largest(loads), sum(loads)];
    return [
      figures(
        ["Busiest core", number(most), `iterations, on core ${loads.indexOf(most)}`],
        ["Above an even load", percent(total ? (most * loads.length) / total - 1 : 0)],
        ["In all", number(total), `on ${counted(loads.length, "core")}`],
      ),
      ...warnings(plan),
      rangeChart(plan.groups, loads.length),
      loadChart(loads),
    ];
  },
};
