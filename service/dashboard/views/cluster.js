import { ask } from "../base/api.js";
import { asCsv } from "../base/csv.js";
import { bytes, counted, number, sum } from "../base/format.js";
import { nodeCards } from "../charts/nodes.js";
import { POOL_ORIGINS, clusterForm, poolRequest, runsFlower } from "../forms/cluster.js";
import { forecastForm } from "../forms/forecast.js";
import { requestOf } from "../input/fields.js";
import { commandCard, hint } from "../page/cards.js";

/** @typedef {import("../charts/nodes.js").NodePlan} NodePlan */
/** @typedef {import("../page/cards.js").Figure} Figure */

/** A GPU that holds a worker is in use, whatever share the worker asked for.
 * @param {NodePlan} node @param {import("../charts/nodes.js").Amounts} client */
function idleGpus({ gpu_clients, idle, clients }, client) {
  if (gpu_clients?.length) return gpu_clients.filter((workers) => workers === 0).length;
  // The reply lists no GPUs of a very large node. Without a share, their use is then not known.
  return clients && client.gpu_memory && !client.num_gpus ? NaN : Math.floor(idle.num_gpus);
}

/** @param {{nodes: NodePlan[], client: import("../charts/nodes.js").Amounts}} pool
 * @returns {Figure[]} */
function hardwareFigures({ nodes, client }) {
  /** @param {(node: NodePlan) => number} of */
  const total = (of) => sum(nodes.map((node) => (node.excluded ? 0 : node.count * of(node))));
  const gpus = total((node) => idleGpus(node, client));
  return [
    ["Machines in use", number(total((node) => Math.sign(node.clients)))],
    ["Idle CPUs", number(total((node) => node.idle.num_cpus))],
    ["Idle GPUs", isNaN(gpus) ? "not known" : number(gpus)],
  ];
}

/** @param {{pool_size: number, at_once: number}} settings @returns {Figure} */
function atOnceFigure({ pool_size, at_once }) {
  const note = at_once < pool_size ? "Flower's cap" : "the whole pool";
  return ["Clients at once", number(at_once), note];
}

/** @param {{federation_config: string, pool_size: number, capacity: number, driver_memory?: number}} settings */
function flowerCard({ federation_config, pool_size, capacity, driver_memory }) {
  const note = [
    `It starts ${counted(pool_size, "worker")}, the most that Flower can without overloading a node.`,
    capacity > pool_size &&
      `A tool that sized each node by itself could start ${number(capacity)}.`,
    driver_memory && `The driver needs ${bytes(driver_memory)} of memory.`,
  ]
    .filter(Boolean)
    .join(" ");
  return commandCard(
    { title: "The line for Flower", id: "flower-line", label: "Copy the line", note },
    `flwr run . --federation-config="${federation_config}"`,
  );
}

function flowerCall() {
  const body = {
    ...requestOf(clusterForm, ({ at }) => at === "/clients"),
    ...poolRequest(),
    ...requestOf(forecastForm, ({ at }) => at === "/pilot"),
  };
  return {
    path: "v1/flower-settings",
    body,
    origins: { ...POOL_ORIGINS, "/pilot": "forecast/pilot" },
  };
}

/** @param {import("../base/refusal.js").Refusal} refusal */
function offerPlainCount(refusal) {
  // A client that fits nowhere does not fit for another tool either.
  if (refusal.code === "no_safe_settings" && !refusal.key.startsWith("cluster/client"))
    refusal.message += ". To see what fits without Flower, set “Run with” to another tool.";
  throw refusal;
}

/** @param {NodePlan[]} nodes */
async function nodeTable(nodes) {
  const columns = /** @type {const} */ (["name", "count", "clients", "limited_by", "excluded"]);
  return asCsv([[...columns], ...nodes.map((node) => columns.map((column) => node[column]))]);
}

/** @param {import("../charts/nodes.js").Amounts} client */
function pilotHint({ memory, gpu_memory }) {
  const needs = [
    memory && `${bytes(memory)} of memory`,
    gpu_memory && `${bytes(gpu_memory)} of GPU memory`,
  ].filter(Boolean);
  return hint(
    "The trace in Forecast fills in the memory and the model's size where they are empty here." +
      (needs.length ? ` A client is given ${needs.join(" and ")}.` : ""),
  );
}

/** @type {import("../page/panel.js").View} */
export const cluster = {
  question: "How many virtual clients fit at once?",
  form: clusterForm,

  async answer(signal) {
    const flower = runsFlower();
    const call = flower
      ? flowerCall()
      : { path: "v1/pool-size", body: poolRequest(), origins: POOL_ORIGINS };
    const pool = await ask(call, signal).catch(offerPlainCount);
    return {
      figures: [
        ["Workers in the pool", number(pool.pool_size)],
        ...(flower ? [atOnceFigure(pool)] : []),
        ...hardwareFigures(pool),
      ],
      warnings: pool.warnings,
      cards: [
        flower && flowerCard(pool),
        pool.pilot && pilotHint(pool.client),
        pool.cluster === "this-machine" && hint("This is the machine that fedplan runs on."),
        ...nodeCards(pool.nodes, pool.client),
      ],
      calls: [call],
      downloads: [
        { label: "Download the table", file: "cluster.csv", text: () => nodeTable(pool.nodes) },
      ],
    };
  },
};
