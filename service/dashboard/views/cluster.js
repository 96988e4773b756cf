import { ask, findingsOf } from "../base/api.js";
import { asCsv } from "../base/csv.js";
import { bytes, clip, counted, number, sum } from "../base/format.js";
import { MOST_CARDS, nodeCards } from "../charts/nodes.js";
import { POOL_ORIGINS, clusterForm, poolRequest, runsFlower } from "../forms/cluster.js";
import { forecastForm } from "../forms/forecast.js";
import { hasTrace, warnOfUnknownClient } from "../forms/workload.js";
import { partOf } from "../input/fields.js";
import { card, commandCard, hint, table } from "../page/cards.js";
import { plan } from "../plan/store.js";
import { workloadCard } from "./workload.js";

const MOST_REASONS = 20;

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
  const { clients, ...run } = partOf(clusterForm, "/clients", "/model_bytes", "/scale");
  // Without a model's size, a cohort says nothing about the driver's memory.
  const cohorts =
    run.model_bytes || hasTrace() ? ["/clients_per_round", "/evaluate_per_round"] : [];
  const body = {
    clients: plan.isReplaced("plan/clients") ? undefined : clients,
    ...run,
    ...partOf(clusterForm, ...cohorts),
    ...poolRequest(),
    ...partOf(forecastForm, "/pilot"),
  };
  return { path: "v1/flower-settings", body, origins: POOL_ORIGINS };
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

/** The nodes that are out and have no card of their own, by their reason.
 * @param {NodePlan[]} nodes */
function excludedCard(nodes) {
  /** @type {Map<string, string[]>} */
  const byReason = new Map();
  nodes.forEach(({ name, excluded }, i) => {
    if (!excluded || i < MOST_CARDS) return;
    if (!byReason.has(excluded)) byReason.set(excluded, []);
    byReason.get(excluded)?.push(name ?? `Node ${i + 1}`);
  });
  const rows = [...byReason].map(([reason, names]) => [
    reason,
    number(names.length),
    clip(names.join(", "), 400),
  ]);
  return (
    rows.length > 0 &&
    card(
      "Other nodes that are out",
      table(["Why", "Nodes", "Names"], rows.slice(0, MOST_REASONS)),
      rows.length > MOST_REASONS && hint("The table to download has the rest."),
    )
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
      findings: [
        ...warnOfUnknownClient(call.body, flower && hasTrace()),
        ...findingsOf(call, pool),
      ],
      cards: [
        flower && flowerCard(pool),
        workloadCard(pool.workload),
        !flower &&
          hasTrace() &&
          hint("Only a plan for Flower takes the client's memory from the trace."),
        pool.cluster === "this-machine" && hint("This is the machine that fedplan runs on."),
        ...nodeCards(pool.nodes, pool.client),
        excludedCard(pool.nodes),
      ],
      calls: [call],
      downloads: [
        { label: "Download the table", file: "cluster.csv", text: () => nodeTable(pool.nodes) },
      ],
    };
  },
};
