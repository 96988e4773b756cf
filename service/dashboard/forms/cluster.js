// The Cluster view's inputs, and the requests for a pool that Forecast and Choose share with it.
import { Refusal } from "../base/refusal.js";
import { DOCUMENT_NAMES, kindOf, parseJson } from "../input/documents.js";
import { CLIENTS, is, requestOf } from "../input/fields.js";
import { plan } from "../plan/store.js";

/** @typedef {import("../input/fields.js").FieldSpec} FieldSpec */

const LISTING = "cluster/listing";
const COMPANIONS = {
  pods: "kubernetes",
  quotas: "kubernetes",
  pod: "kubernetes",
  partitions: "slurm",
};

export const listingKind = () => (plan.has(LISTING) ? kindOf(plan.get(LISTING)) : undefined);
export const runsFlower = is("plan/runner", "flower");

/** A document that goes with one kind of listing. It is never hidden while it holds anything.
 * @param {keyof COMPANIONS} name @param {string} label @param {string} placeholder
 * @returns {FieldSpec} */
function companion(name, label, placeholder) {
  const when = () => listingKind() === COMPANIONS[name] || plan.has(`cluster/${name}`);
  return { at: `/${name}`, label, kind: "document", placeholder, when };
}

/** @param {string} node the key of its row */
const hasTypedGpus = (node) => !plan.has(`${node}/nvidia_smi`);

/** What a node of this view and a machine of Choose have in common. @type {FieldSpec[]} */
export const HARDWARE = [
  { at: "/name", label: "Name", kind: "text", size: "narrow" },
  { at: "/num_cpus", label: "CPUs", kind: "amount", size: "narrow" },
  { at: "/memory", label: "Memory", kind: "amount", size: "narrow" },
  { at: "/num_gpus", label: "GPUs", kind: "amount", size: "narrow", when: hasTypedGpus },
  { at: "/gpu_memory", label: "Memory a GPU", kind: "amounts", size: "narrow", when: hasTypedGpus },
];

/** @type {FieldSpec} */
export const COHORT = {
  at: "/clients_per_round",
  key: "forecast/training/clients_per_round",
  label: "Clients a round",
  kind: "count",
  placeholder: "all",
};

/** @type {FieldSpec} */
export const MODEL = {
  at: "/model_bytes",
  key: "plan/model_bytes",
  label: "Size of the model",
  kind: "amount",
  placeholder: "such as 30MB",
};

/** @type {import("../input/fields.js").FormSpec} */
export const clusterForm = {
  name: "cluster",
  title: "Cluster",
  sections: [
    {
      title: "The run",
      fields: [
        CLIENTS,
        {
          at: "/runner",
          key: "plan/runner",
          label: "Run with",
          kind: "text",
          choices: [
            ["flower", "Flower"],
            ["plain", "another tool"],
          ],
        },
      ],
    },
    {
      title: "One client",
      when: () => !plan.has("cluster/pod"),
      fields: [
        { at: "/client/num_cpus", label: "CPUs", kind: "amount", placeholder: "1" },
        { at: "/client/memory", label: "Memory", kind: "amount" },
        { at: "/client/gpu_memory", label: "GPU memory", kind: "amount" },
        { at: "/client/num_gpus", label: "GPU share", kind: "amount", placeholder: "by memory" },
      ],
    },
    {
      title: "Nodes",
      rows: { at: "/nodes", noun: "node" },
      when: () => !plan.has(LISTING),
      hint: "With none, it is the machine that fedplan runs on.",
      fields: [
        ...HARDWARE,
        { at: "/count", label: "Machines", kind: "count", size: "narrow", placeholder: "1" },
        {
          at: "/nvidia_smi",
          label: "GPUs from nvidia-smi",
          kind: "document",
          placeholder: "--query-gpu=memory.free --format=csv",
        },
      ],
    },
    {
      title: "A real cluster",
      hint: "Paste what its tool prints, or drop the file on the page.",
      fields: [
        {
          at: "/listing",
          label: "Listing",
          kind: "listing",
          clears: [...Object.keys(COMPANIONS), "partition"].map((name) => `cluster/${name}`),
          placeholder:
            "scontrol show nodes\nray list nodes --format json\nkubectl get nodes -o json\n" +
            "a RayCluster's YAML",
        },
        companion("pods", "Running pods", "kubectl get pods -A -o json"),
        companion("quotas", "Quotas", "kubectl get resourcequota -o json"),
        companion("pod", "A client's pod", "its YAML, in place of One client"),
        companion("partitions", "Partitions", "scontrol show partitions"),
        {
          at: "/partition",
          label: "Partition",
          kind: "text",
          placeholder: "any",
          when: () => listingKind() === "slurm",
        },
        {
          at: "/gpu_memory",
          label: "Memory a GPU",
          kind: "amounts",
          placeholder: "such as 24Gi",
          when: () => plan.has(LISTING) && listingKind() !== "nvidia_smi",
        },
      ],
    },
    {
      title: "Kept back on each node",
      hint: "An amount, or a part such as 10%.",
      fields: [
        { at: "/reserve/num_cpus", label: "CPUs", kind: "amount", size: "narrow" },
        { at: "/reserve/memory", label: "Memory", kind: "amount", size: "narrow" },
        { at: "/reserve/gpu_memory", label: "GPU memory", kind: "amounts", size: "narrow" },
      ],
    },
    {
      title: "Flower's driver",
      when: runsFlower,
      fields: [
        MODEL,
        COHORT,
        { at: "/driver_cpus", label: "Driver's CPUs", kind: "count", placeholder: "the fewest" },
        { at: "/uncapped", label: "Flower's cap is lifted", kind: "flag" },
      ],
    },
  ],
};

/** @type {import("../base/api.js").Origins} */
export const POOL_ORIGINS = {
  "": "cluster",
  "/clients": "plan/clients",
  "/clients_per_round": "forecast/training/clients_per_round",
  "/model_bytes": "plan/model_bytes",
  "/ray": LISTING,
  "/kuberay": LISTING,
  "/nvidia_smi": LISTING,
  "/kubernetes": LISTING,
  "/kubernetes/nodes": LISTING,
  "/kubernetes/pods": "cluster/pods",
  "/kubernetes/quotas": "cluster/quotas",
  "/kubernetes/pod": "cluster/pod",
  "/slurm": LISTING,
  "/slurm/nodes": LISTING,
  "/slurm/partitions": "cluster/partitions",
  "/slurm/partition": "cluster/partition",
};

/** @param {Record<string, string | undefined>} texts @returns {Record<string, any>} */
function listedCluster({ listing = "", pods, quotas, pod, partitions, partition }) {
  const kind = kindOf(listing);
  switch (kind) {
    case "ray":
      return { ray: parseJson(listing, LISTING) };
    case "kubernetes":
      return {
        kubernetes: {
          nodes: parseJson(listing, LISTING),
          pods: pods && parseJson(pods, "cluster/pods"),
          quotas: quotas && parseJson(quotas, "cluster/quotas"),
          pod,
        },
      };
    case "slurm":
      return { slurm: { nodes: listing, partitions, partition } };
    case "kuberay":
    case "nvidia_smi":
      return { [kind]: listing };
    default:
      throw new Refusal(
        `is ${DOCUMENT_NAMES[kind]}, and no list of nodes. Paste what \`scontrol show nodes\`, ` +
          "`ray list nodes --format json` or `kubectl get nodes -o json` prints, or a RayCluster.",
        { key: LISTING },
      );
  }
}

function refuseStrayCompanions() {
  for (const [name, kind] of Object.entries(COMPANIONS)) {
    if (!plan.has(`cluster/${name}`) || listingKind() === kind) continue;
    const needed = DOCUMENT_NAMES[/** @type {"kubernetes" | "slurm"} */ (kind)];
    throw new Refusal(`goes with ${needed}. Put those in “Listing”, or clear this.`, {
      key: `cluster/${name}`,
    });
  }
}

/** A flower-settings request without `clients`, or for another tool a pool-size request.
 * @returns {Record<string, any>} */
export function poolRequest() {
  const { listing, pods, quotas, pod, partitions, partition, ...request } = requestOf(
    clusterForm,
    ({ at }) => at !== "/clients" && at !== "/runner",
  );
  const cluster = listing && listedCluster({ listing, pods, quotas, pod, partitions, partition });
  refuseStrayCompanions();
  // Without a model's size, the cohort says nothing about the driver's memory.
  if (!request.model_bytes && !plan.has("forecast/pilot")) delete request.clients_per_round;
  return { ...request, ...cluster };
}
