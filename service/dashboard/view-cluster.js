import { Refusal, ask } from "./api.js";
import { chart, figures, legend, warnings } from "./cards.js";
import { copyButton, html, svg } from "./dom.js";
import { requestOf } from "./fields.js";
import { bytes, clip, counted, number, sum } from "./format.js";
import { text } from "./plot.js";
import { Inputs } from "./state.js";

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

const MOST_CARDS = 24;
const ROW_HEIGHT = 22;
/** @type {Record<string, string>} */
const NAMES = {
  num_cpus: "CPUs",
  num_gpus: "GPU share",
  memory: "memory",
  gpu_memory: "GPU memory",
};

const inputs = new Inputs("cluster", {
  "/client/num_cpus": "2",
  "/client/num_gpus": "0.2",
  "/client/memory": "3.5Gi",
  "/client/gpu_memory": "3900Mi",
  "/nodes": "2",
  "/nodes/0/name": "a100",
  "/nodes/0/count": "1",
  "/nodes/0/num_cpus": "64",
  "/nodes/0/num_gpus": "4",
  "/nodes/0/memory": "256Gi",
  "/nodes/0/gpu_memory": "40Gi",
  "/nodes/1/name": "l4",
  "/nodes/1/count": "2",
  "/nodes/1/num_cpus": "32",
  "/nodes/1/num_gpus": "4",
  "/nodes/1/memory": "48Gi",
  "/nodes/1/gpu_memory": "24Gi",
  "/reserve/memory": "8Gi",
  "/clients": "100",
});

const hasListing = () => inputs.get("/listing").trim() !== "";

/** @type {import("./fields.js").Section[]} */
const sections = [
  {
    title: "One client needs",
    fields: [
      { at: "/client/num_cpus", label: "CPUs" },
      { at: "/client/num_gpus", label: "GPU share" },
      { at: "/client/memory", label: "Memory" },
      { at: "/client/gpu_memory", label: "GPU memory" },
    ],
  },
  {
    title: "Nodes",
    rows: { at: "/nodes", noun: "node" },
    when: () => !hasListing(),
    hint: "With none, it is the machine that fedplan runs on.",
    fields: [
      { at: "/name", label: "Name", kind: "text", size: "narrow" },
      { at: "/num_cpus", label: "CPUs", size: "narrow" },
      { at: "/memory", label: "Memory", size: "narrow" },
      { at: "/count", label: "Machines", size: "narrow" },
      { at: "/num_gpus", label: "GPUs", size: "narrow" },
      { at: "/gpu_memory", label: "Memory a GPU", size: "narrow" },
    ],
  },
  {
    title: "Or a real cluster",
    fields: [
      {
        at: "/listing",
        label: "Paste the output, or drop its file on the page",
        kind: "document",
        size: "wide",
        placeholder: "ray list nodes --format json\nkubectl get nodes -o json",
      },
      {
        at: "/pods",
        label: "Running pods, for Kubernetes",
        kind: "document",
        size: "wide",
        when: hasListing,
        placeholder: "kubectl get pods -A -o json",
      },
      {
        at: "/gpu_memory",
        label: "Memory of one GPU",
        size: "wide",
        when: hasListing,
        placeholder: "24Gi",
      },
    ],
  },
  {
    title: "The run",
    fields: [
      { at: "/reserve/memory", label: "Memory kept back" },
      { at: "/clients", label: "Clients in all" },
    ],
  },
];

/** @param {string} document @param {string} pointer */
function parse(document, pointer) {
  try {
    return JSON.parse(document);
  } catch (error) {
    throw new Refusal(
      `This is not JSON. Ask the tool for JSON output, and paste all of it. ${error}`,
      pointer,
    );
  }
}

export function poolRequest() {
  const { listing, pods, ...request } = requestOf(sections, inputs);
  delete request.clients;
  if (!listing) return request;
  const nodes = parse(listing, "/listing");
  if (!nodes?.items && !nodes?.kind) return { ...request, ray: nodes };
  return { ...request, kubernetes: { nodes, pods: pods && parse(pods, "/pods") } };
}

/** Each client is a block, while they are wide enough to see.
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
      note: `${key === "memory" ? bytes(left) : number(left)} idle`,
    }));
  return bars.concat(
    gpu_places.map((places, gpu) => ({
      name: `GPU ${gpu}`,
      clients: gpu_clients[gpu],
      share: gpu_clients[gpu] / (places || 1),
      limits: limited_by === "num_gpus" || limited_by === "gpu_memory",
      note: `${gpu_clients[gpu]} of ${number(places)} places`,
    })),
  );
}

/** @param {NodePlan} node @param {number} index @param {Amounts} client */
function nodeCard(node, index, client) {
  const title = `${node.name ?? `Node ${index}`}${node.count === 1 ? "" : ` × ${node.count}`}`;
  if (node.excluded)
    return html(
      "div",
      { class: "card half" },
      html("h3", {}, title),
      html("p", { class: "hint" }, `Out: ${node.excluded}`),
    );
  const bars = barsOf(node, client);
  const limit = node.limited_by ?? "";
  const note = `${counted(node.clients, "client")}${node.count === 1 ? "" : " on each"}, limited by ${NAMES[limit] ?? limit}`;
  return chart({ title, note, half: true }, (width) => ({
    height: bars.length * ROW_HEIGHT,
    marks: bars.flatMap((bar, row) => drawBar(width, row, bar)),
  }));
}

/** @param {{federation_config: string, pool_size: number, capacity: number} | Refusal} settings */
function flowerCard(settings) {
  const title = html("h3", {}, "The line for Flower");
  if (settings instanceof Refusal)
    return html("div", { class: "card" }, title, html("p", { class: "error" }, settings.message));
  const command = `flwr run . --federation-config="${settings.federation_config}"`;
  const shown = html("pre", { id: "flower-line" }, command);
  const note = `Starts ${counted(settings.pool_size, "actor")}: the most that Flower's settings can give without overloading a node.`;
  return html(
    "div",
    { class: "card" },
    title,
    shown,
    html(
      "div",
      { class: "actions" },
      copyButton("Copy the line", shown, () => command),
      html("p", { class: "hint" }, note),
    ),
  );
}

/** @param {Record<string, any>} pool @param {AbortSignal} signal */
function askFlower(pool, signal) {
  // The share of a GPU is what the settings work out, when the client's GPU memory is known.
  const client = pool.client.gpu_memory ? { ...pool.client, num_gpus: undefined } : pool.client;
  const body = { ...pool, client, clients: requestOf(sections, inputs).clients };
  return ask({ path: "v1/flower-settings", body }, signal).catch(
    (/** @type {Refusal} */ refusal) => {
      if (refusal.pointer === "/clients") throw refusal;
      return refusal;
    },
  );
}

/** @type {import("./panel.js").View} */
export const cluster = {
  title: "Cluster",
  question: "How many virtual clients fit at once?",
  inputs,
  sections,
  call: () => ({ path: "v1/pool-size", body: poolRequest() }),
  fieldFor: (pointer) =>
    pointer.replace(/^\/kubernetes\/pods.*/, "/pods").replace(/^\/(kubernetes|ray).*/, "/listing"),
  dropInto: (document) => (/"kind":\s*"Pod"/.test(document) ? "/pods" : "/listing"),

  async draw(signal) {
    const body = poolRequest();
    const plan = await ask({ path: "v1/pool-size", body }, signal);
    const settings = await askFlower(body, signal);
    /** @type {NodePlan[]} */
    const nodes = plan.nodes;
    const total = (/** @type {(node: NodePlan) => number} */ of) =>
      sum(nodes.map((node) => (node.excluded ? 0 : node.count * of(node))));
    return [
      figures(
        ["Clients at once", number(plan.pool_size)],
        ["Machines in use", number(total((node) => Math.sign(node.clients)))],
        ["Idle CPUs", number(total((node) => node.idle.num_cpus))],
        ["Idle GPUs", number(total((node) => node.idle.num_gpus))],
      ),
      ...warnings(plan, ...(settings instanceof Refusal ? [] : [settings])),
      ...nodes.slice(0, MOST_CARDS).map((node, index) => nodeCard(node, index, plan.client)),
      legend(
        ["series-0", "one client"],
        ["series-1", "one client, on the resource that runs out"],
        ["idle", "idle"],
      ),
      ...(nodes.length > MOST_CARDS
        ? [
            html(
              "p",
              { class: "hint" },
              `The table has the other ${number(nodes.length - MOST_CARDS)} nodes.`,
            ),
          ]
        : []),
      flowerCard(settings),
    ];
  },
};
