import { ask, askText, findingsOf, inFormat } from "../base/api.js";
import { number } from "../base/format.js";
import { clientChart, heatMap } from "../charts/labels.js";
import { sizeChart } from "../charts/sizes.js";
import { SPLIT_ORIGINS, dataForm, dataRequests } from "../forms/data.js";
import { partOf } from "../input/fields.js";
import { plan } from "../plan/store.js";

const BALANCE_ORIGINS = { "": "data/balance" };

/** Balancing points at a client of the split, which is no input.
 * @param {import("../base/refusal.js").Refusal} refusal */
function blameScheme(refusal) {
  const client = /\/rows\/(\d+)$/.exec(refusal.key)?.[1];
  if (client) {
    refusal.key = "data/balance/scheme";
    refusal.message = `client ${client} has no rows. Raise min_rows to 1, or choose "keep".`;
  }
  throw refusal;
}

/** The page cannot do without the table of labels, which is what the server would advise.
 * @param {import("../base/refusal.js").Refusal} refusal */
function blameClients(refusal) {
  if (refusal.key === "data/label_counts") {
    refusal.key = "plan/clients";
    refusal.message = "are too many to draw with so many classes: use fewer of either";
  }
  throw refusal;
}

/** @param {string} table the split's CSV @param {{rows_after: number}[]} partitions */
function withSizesAfter(table, partitions) {
  const column = ["rows_after", ...partitions.map(({ rows_after }) => rows_after)];
  let line = 0;
  return table.replace(/\r?\n/g, (end) => `,${column[line++]}${end}`);
}

/** A smaller plan keeps to its last client, so that a client count can be typed freely.
 * @param {number} clients */
function inspectedClient(clients) {
  const { inspect = 0 } = partOf(dataForm, "/inspect");
  return Math.min(Math.max(inspect, 0), clients - 1);
}

/** @param {any} split @param {any} balanced @returns {import("../page/cards.js").Figure[]} */
function figuresOf({ skew, rows_moved, rows_unused }, { before, rows_added, rows_dropped }) {
  return [
    ["Label skew", number(skew.hellinger), "Hellinger distance, 0 to 1"],
    ["Size skew", number(skew.gini), "Gini, 0 to 1"],
    [
      "Rows a client",
      `${number(before.min_rows)} to ${number(before.max_rows)}`,
      rows_unused
        ? `${number(rows_unused)} left unused`
        : `${number(rows_moved)} moved after the draw`,
    ],
    ["Balancing", `+${number(rows_added)} −${number(rows_dropped)}`, "rows added and dropped"],
  ];
}

/** @type {import("../page/panel.js").View} */
export const data = {
  question: "How is the data split, and how skewed is it?",
  form: dataForm,

  async answer(signal) {
    const requests = dataRequests();
    const splitCall = { path: "v1/partition-split", body: requests.split, origins: SPLIT_ORIGINS };
    const split = await ask(splitCall, signal).catch(blameClients);
    const body = { ...requests.balance, rows: split.rows };
    const balanceCall = { path: "v1/partition-balance", body, origins: BALANCE_ORIGINS };
    const balanced = await ask(balanceCall, signal).catch(blameScheme);
    const inspected = inspectedClient(split.rows.length);
    const table = async () =>
      withSizesAfter(await askText(inFormat(splitCall, "csv")), balanced.partitions);
    return {
      figures: figuresOf(split, balanced),
      findings: [...findingsOf(splitCall, split), ...findingsOf(balanceCall, balanced)],
      cards: [
        heatMap(split, inspected, (client) => plan.edit({ "data/inspect": String(client) })),
        clientChart(split, inspected),
        sizeChart(balanced.partitions),
      ],
      calls: [splitCall, balanceCall],
      downloads: [{ label: "Download the table", file: "data.csv", text: table }],
    };
  },
};
