import { ask, askText, inFormat } from "../base/api.js";
import { band, bytes, counted, duration, number } from "../base/format.js";
import { offerChart, priceOf, shapeOf } from "../charts/offers.js";
import { chooseCall, chooseForm } from "../forms/choose.js";
import { clusterForm } from "../forms/cluster.js";
import { forecastForm } from "../forms/forecast.js";
import { card, commandCard, csvDownload, hint, sourcesCard, table } from "../page/cards.js";
import { reword } from "../page/wording.js";

/** @typedef {import("../charts/offers.js").Choice} Choice */

const MOST_TABLE_ROWS = 20;

/** @param {Choice[]} choices @param {Choice} best @param {string} unit */
function choicesCard(choices, best, unit) {
  /** @param {Choice} choice */
  const verdict = (choice) => {
    if (shapeOf(choice) === shapeOf(best)) return "best";
    return choice.meets_deadline ? "" : "too late";
  };
  const rows = choices
    .slice(0, MOST_TABLE_ROWS)
    .map((choice) => [
      shapeOf(choice),
      number(choice.at_once),
      duration(choice.total_ms.p50),
      priceOf(choice.price, unit),
      verdict(choice),
    ]);
  return card(
    "The choices that no other beats in both price and time",
    table(["Choice", "Clients at once", "All runs take", "Price", "Verdict"], rows),
    choices.length > rows.length && hint(`The download has all ${number(choices.length)}.`),
  );
}

/** @param {{machine: string, partition?: string, reason: string}[]} rejected */
function rejectedCard(rejected) {
  const rows = rejected
    .slice(0, MOST_TABLE_ROWS)
    .map(({ machine, partition, reason }) => [
      partition ? `${machine} in ${partition}` : machine,
      reword(reason, chooseForm, ""),
    ]);
  return card(
    "Offers that were left out",
    table(["Machine", "Why"], rows),
    rejected.length > rows.length && hint(`And ${number(rejected.length - rows.length)} more.`),
  );
}

/** @param {Record<string, any>} request @returns {import("../page/cards.js").Source[]} */
function sourcesOf({ client = {}, run }) {
  /** @param {string | number | undefined} amount @param {string} name */
  const need = (amount, name) =>
    amount ? [`${typeof amount === "number" ? bytes(amount) : amount} of ${name}`] : [];
  const cpus = client.num_cpus ?? 1;
  const needs = [
    `${cpus} ${cpus === 1 ? "CPU" : "CPUs"}`,
    ...need(client.memory, "memory"),
    ...need(client.gpu_memory, "GPU memory"),
  ];
  const { rounds, updates } = run.training;
  const length = rounds ? counted(rounds, "round") : counted(updates, "update");
  const clients = run.split ? counted(run.split.clients, "client") : "the trace's clients";
  return [
    ["One client", needs.join(", "), clusterForm],
    ["One run", `${length} of ${clients}`, forecastForm],
  ];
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
        [
          "Best",
          `${number(best.machines_per_run)} × ${best.machine}`,
          `a run, with ${number(best.side_by_side)} side by side`,
        ],
        ["Price", priceOf(best.price, price_unit), `for ${counted(reply.runs, "run")}`],
        ["All runs take", duration(best.total_ms.p50), band(best.total_ms)],
      ],
      warnings: reply.warnings,
      cards: [
        sourcesCard(sourcesOf(call.body ?? {})),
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
