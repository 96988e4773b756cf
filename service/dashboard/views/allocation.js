import { ask, findingsOf } from "../base/api.js";
import { counted, largest, number, percent, sum } from "../base/format.js";
import { chart, legend } from "../charts/chart.js";
import { Plot, binName, bins, laneAxis } from "../charts/plot.js";
import { drawSpans, needsBinning } from "../charts/spans.js";
import { allocationForm } from "../forms/allocation.js";
import { requestOf } from "../input/fields.js";
import { csvDownload } from "../page/cards.js";

/** @typedef {{id: string | number, ranges: {core: number, begin: number, end: number}[]}} Group */

const SERIES = 6;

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
      laneAxis("core", cores),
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
        laneAxis("core", loads.length),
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

/** @type {import("../page/panel.js").View} */
export const allocation = {
  question: "Which core does what?",
  form: allocationForm,

  async answer(signal) {
    const body = requestOf(allocationForm);
    const call = { path: "v1/allocation-plan", body, origins: { "": "allocation" } };
    const reply = await ask(call, signal);
    /** @type {number[]} */
    const loads = reply.cores.map((/** @type {{iterations: number}} */ core) => core.iterations);
    const [most, total] = [largest(loads), sum(loads)];
    return {
      figures: [
        [
          "Busiest core",
          number(most),
          `${most === 1 ? "iteration" : "iterations"}, on core ${loads.indexOf(most)}`,
        ],
        ["Above an even load", percent(total ? (most * loads.length) / total - 1 : 0)],
        ["In all", number(total), `on ${counted(loads.length, "core")}`],
      ],
      findings: findingsOf(call, reply),
      cards: [rangeChart(reply.groups, loads.length), loadChart(loads)],
      calls: [call],
      downloads: [csvDownload("allocation.csv", call)],
    };
  },
};
