// Each node of a pool, with its CPUs, memory and GPUs filled by workers.
import { html, svg } from "../base/dom.js";
import { bytes, clip, counted, number } from "../base/format.js";
import { chart, legend } from "./chart.js";
import { text } from "./plot.js";

/**
 * @typedef {{num_cpus: number, num_gpus: number, memory?: number, gpu_memory?: number, resources?: Record<string, number>}} Amounts
 * @typedef {object} NodePlan
 * @property {string} [name]
 * @property {number} count
 * @property {number} clients
 * @property {string} [limited_by]
 * @property {string} [excluded]
 * @property {Amounts} idle
 * @property {number[]} [gpu_places]
 * @property {number[]} [gpu_clients]
 */

export const MOST_CARDS = 24;
const ROW_HEIGHT = 22;
/** @type {Record<string, string>} */
const NAMES = {
  num_cpus: "CPUs",
  num_gpus: "GPU share",
  memory: "memory",
  gpu_memory: "GPU memory",
};

/** Each worker is a block, while they are wide enough to see.
 * @param {number} width @param {number} row
 * @param {{name: string, clients: number, share: number, limits: boolean, note: string}} bar */
function drawBar(width, row, { name, clients, share, limits, note }) {
  const [x, y, length] = [86, row * ROW_HEIGHT + 3, Math.max(width - 186, 40)];
  const blocks = length * share >= 3 * clients ? clients : 1;
  const block = (length * share) / blocks;
  return [
    text(0, y + 8, clip(name, 12), limits ? { class: "strong" } : {}),
    svg("rect", { x, y, width: length, height: 16, class: "idle" }),
    ...Array.from({ length: blocks }, (_, i) =>
      svg("rect", {
        x: x + i * block,
        y,
        width: block,
        height: 16,
        class: `seam series-${limits ? 1 : 0}`,
      }),
    ),
    text(x + length + 8, y + 8, note),
  ];
}

/** @param {NodePlan} node @param {Amounts} client */
function barsOf({ clients, idle, limited_by, gpu_places = [], gpu_clients = [] }, client) {
  /** @type {[string, number | undefined, number | undefined][]} */
  const amounts = [
    ["num_cpus", client.num_cpus, idle.num_cpus],
    ["memory", client.memory, idle.memory],
  ];
  if (!gpu_places.length) amounts.push(["num_gpus", client.num_gpus, idle.num_gpus]);
  for (const [key, each] of Object.entries(client.resources ?? {}))
    amounts.push([key, each, idle.resources?.[key]]);
  const bars = amounts
    .filter(([, each, left]) => each || left)
    .map(([key, each = 0, left = 0]) => ({
      name: NAMES[key] ?? key,
      clients,
      share: (clients * each) / (clients * each + left || 1),
      limits: key === limited_by,
      hasRoom: left >= each,
      note: `${key === "memory" ? bytes(left) : number(left)} idle`,
    }));
  return bars.concat(
    gpu_places.map((places, gpu) => ({
      name: `GPU ${gpu}`,
      clients: gpu_clients[gpu],
      share: gpu_clients[gpu] / (places || 1),
      limits: limited_by === "num_gpus" || limited_by === "gpu_memory",
      hasRoom: gpu_clients[gpu] < places,
      note: `${number(gpu_clients[gpu])} ${gpu_clients[gpu] > places ? "in" : "of"} ${counted(places, "place")}`,
    })),
  );
}

/** @param {NodePlan} node @param {number} index @param {Amounts} client */
function nodeCard(node, index, client) {
  const title = `${node.name ?? `Node ${index + 1}`}${node.count === 1 ? "" : ` × ${node.count}`}`;
  if (node.excluded)
    return html(
      "div",
      { class: "card half" },
      html("h3", {}, title),
      html("p", { class: "hint" }, `Out: ${node.excluded}`),
    );
  const bars = barsOf(node, client);
  const limit = NAMES[node.limited_by ?? ""] ?? node.limited_by?.replaceAll("_", " ");
  const workers = `${counted(node.clients, "worker")}${node.count === 1 ? "" : " on each"}`;
  // Flower gives each node the same settings, so it may stop short of any resource's end.
  const stopsShort = bars.some(({ limits, hasRoom }) => limits && hasRoom);
  const note = stopsShort
    ? `${workers}, by the pool's settings. More would run out of ${limit} first.`
    : `${workers}, limited by ${limit}`;
  return chart({ title, note, half: true }, (width) => ({
    height: bars.length * ROW_HEIGHT,
    marks: bars.flatMap((bar, row) => drawBar(width, row, bar)),
  }));
}

/** @param {NodePlan[]} nodes @param {Amounts} client */
export function nodeCards(nodes, client) {
  const others = nodes.length - MOST_CARDS;
  return [
    ...nodes.slice(0, MOST_CARDS).map((node, index) => nodeCard(node, index, client)),
    legend(
      ["series-0", "one worker"],
      ["series-1", "one worker, on the resource that runs out first"],
      ["idle", "idle"],
    ),
    others > 0 &&
      html("p", { class: "hint" }, `The table to download has ${counted(others, "more node")}.`),
  ];
}
