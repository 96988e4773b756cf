import { ask, askText, findingsOf, inFormat } from "../base/api.js";
import { band, bytes, counted, duration, number } from "../base/format.js";
import { offerChart, priceOf } from "../charts/offers.js";
import { chooseCall, chooseForm } from "../forms/choose.js";
import { forecastForm } from "../forms/forecast.js";
import { hasTrace, warnOfUnknownClient } from "../forms/workload.js";
import { card, commandCard, csvDownload, hint, sourcesCard, table } from "../page/cards.js";
import { withLabels } from "../page/labels.js";
import { workloadCard } from "./workload.js";

/** @typedef {import("../charts/offers.js").Choice} Choice */
/** @typedef {[heading: string, cell: (choice: Choice) => string | false | undefined]} Column */

const MOST_TABLE_ROWS = 20;

/** @param {{account?: string, qos?: string}} offer */
const accountOf = ({ account, qos }) => [account, qos].filter(Boolean).join(", ");

/** A column that is empty in each row is left out. @type {Column[]} */
const SHAPE_COLUMNS = [
  ["Choice", (each) => `${number(each.machines_per_run)} × ${each.machine}`],
  ["Partition", (each) => each.partition],
  ["Account, QOS", accountOf],
  ["CPUs", ({ sbatch }) => sbatch && number(sbatch.cpus)],
  ["GPUs", ({ sbatch }) => sbatch && number(sbatch.gpus)],
  ["Memory", ({ sbatch }) => sbatch && bytes(sbatch.memory)],
  ["Jobs a run", ({ jobs_per_run = 1 }) => jobs_per_run > 1 && number(jobs_per_run)],
  ["Side by side", (each) => number(each.side_by_side)],
  ["Clients at once", (each) => number(each.at_once)],
  ["All runs take", (each) => duration(each.total_ms.p50)],
];

/** The first rows, with the best among them however far down it is.
 * @param {Choice[]} choices @param {Choice} best */
function rowsAround(choices, best) {
  const others = choices.filter((each) => JSON.stringify(each) !== JSON.stringify(best));
  return [...others.slice(0, MOST_TABLE_ROWS - 1), best].sort(
    (a, b) => a.price - b.price || b.total_ms.p95 - a.total_ms.p95,
  );
}

/** @param {Choice[]} choices @param {Choice} best @param {string} unit */
function choicesCard(choices, best, unit) {
  const shown = rowsAround(choices, best);
  /** @type {Column[]} */
  const all = [
    ...SHAPE_COLUMNS,
    ["Price", (each) => priceOf(each.price, unit)],
    ["Verdict", (each) => (each === best ? "best" : !each.meets_deadline && "too late")],
  ];
  const columns = all.filter(([, cell]) => shown.some(cell));
  return card(
    "The choices that no other beats in both price and time",
    table(
      columns.map(([heading]) => heading),
      shown.map((choice) => columns.map(([, cell]) => cell(choice))),
    ),
    best.sbatch && hint("CPUs, GPUs and memory are what a job asks for on each of its nodes."),
    choices.length > shown.length && hint(`The download has all ${number(choices.length)}.`),
  );
}

/** @param {{machine: string, partition?: string, account?: string, qos?: string, reason: string}[]} rejected */
function rejectedCard(rejected) {
  const rows = rejected.slice(0, MOST_TABLE_ROWS).map((each) => {
    const where = each.partition ? ` in ${each.partition}` : "";
    const account = accountOf(each) && ` (${accountOf(each)})`;
    return [
      each.machine + where + account,
      withLabels(each.reason, chooseForm, { key: "", isRefusal: true }),
    ];
  });
  return card(
    "Offers that were left out",
    table(["Machine", "Why"], rows),
    rejected.length > rows.length && hint(`And ${number(rejected.length - rows.length)} more.`),
  );
}

/** @param {Record<string, any>} request @returns {import("../page/cards.js").Source[]} */
function sourcesOf({ run }) {
  const { rounds, updates } = run.training;
  const length = rounds ? counted(rounds, "round") : counted(updates, "update");
  const cost = run.pilot ? ", at the cost that was fitted to the trace" : "";
  return [["One run", length + cost, forecastForm]];
}

/** @param {Choice} best */
function describeBest({ partition, sbatch, side_by_side, jobs_per_run = 1 }) {
  const gpus = sbatch?.gpus ? ` and ${counted(sbatch.gpus, "GPU")}` : "";
  const size = sbatch ? `${counted(sbatch.cpus, "CPU")}${gpus} a node` : "a run";
  const where = partition ? ` in ${partition}` : "";
  const chain = jobs_per_run > 1 ? `, as ${number(jobs_per_run)} jobs in a row` : "";
  return `${size}${where}${chain}, with ${number(side_by_side)} side by side`;
}

/** @type {import("../page/panel.js").View} */
export const choose = {
  question: "What should I rent or ask for, to finish in time?",
  form: chooseForm,

  async answer(signal) {
    const call = chooseCall();
    const scriptCall = inFormat(call, "text");
    const [reply, script] = await Promise.all([ask(call, signal), askText(scriptCall, signal)]);
    const { best, choices, rejected, price_unit } = reply;
    const about = { title: "The script", id: "script", label: "Copy the script" };
    const note = best.partition ? "Save it, and give it to sbatch." : "It starts the best choice.";
    return {
      figures: [
        ["Best", `${number(best.machines_per_run)} × ${best.machine}`, describeBest(best)],
        ["Price", priceOf(best.price, price_unit), `for ${counted(reply.runs, "run")}`],
        ["All runs take", duration(best.total_ms.p50), band(best.total_ms)],
      ],
      findings: [...warnOfUnknownClient(call.body ?? {}, hasTrace()), ...findingsOf(call, reply)],
      cards: [
        sourcesCard(sourcesOf(call.body ?? {})),
        workloadCard(reply.workload),
        offerChart(choices, best, price_unit, reply.deadline_ms),
        commandCard({ ...about, note }, script),
        choicesCard(choices, best, price_unit),
        rejected.length > 0 && rejectedCard(rejected),
      ],
      calls: [call, { ...scriptCall, saveAs: "start.sh" }],
      downloads: [
        csvDownload("choose.csv", call),
        { label: "Download the script", file: "start.sh", text: async () => script },
      ],
    };
  },
};
