// The listing of a real cluster and the fields that go with it, which Cluster and Choose both show.
import { DOCUMENT_NAMES, kindOf } from "../base/documents.js";
import { parseJson } from "../base/json.js";
import { stepFor } from "../base/pointer.js";
import { Refusal } from "../base/refusal.js";
import { MOST_ROWS, sharedFrom } from "../input/fields.js";
import { gpusOf, slurmListingsIn } from "../input/listings.js";
import { plan } from "../plan/store.js";

/** @typedef {import("../input/fields.js").FieldSpec} FieldSpec */

export const LISTING = "cluster/listing";

/** The kind of listing that each goes with. */
const COMPANIONS = /** @type {const} */ ({
  pods: "kubernetes",
  quotas: "kubernetes",
  pod: "kubernetes",
  partitions: "slurm",
});

export const listingKind = () => (plan.has(LISTING) ? kindOf(plan.get(LISTING)) : undefined);
export const gpuTypes = () => gpusOf(plan.get(LISTING)).types.slice(0, MOST_ROWS);

/** @param {string} type */
const memoryKey = (type) => `cluster/gpu_memory/${stepFor(type)}`;
const hasMemoryByType = () => gpuTypes().some((type) => plan.has(memoryKey(type)));

/** A document that goes with one kind of listing. It is never hidden while it holds anything.
 * @param {keyof COMPANIONS} name @param {string} label @param {string} placeholder
 * @returns {FieldSpec} */
function companion(name, label, placeholder) {
  const when = () => listingKind() === COMPANIONS[name] || plan.has(`cluster/${name}`);
  return { at: `/${name}`, label, kind: "document", placeholder, when };
}

/** @param {string} key */
function warnOfOneAmountForAll(key) {
  const types = gpuTypes();
  if (!plan.has(key) || types.length < 2 || hasMemoryByType()) return "";
  return (
    `One amount stands for the GPUs of each type (${types.join(", ")}), so those that have less ` +
    "may run out of memory. Give each type its own."
  );
}

/** @param {string} placeholder of the listing @param {() => boolean} mayLackGpuMemory
 * @returns {FieldSpec[]} */
export function listingFields(placeholder, mayLackGpuMemory) {
  const ownDocuments = [...Object.keys(COMPANIONS), "partition"].map((name) => `cluster/${name}`);
  const limits = ["qos", "associations", "user"].map((name) => `choose/slurm/${name}`);
  return sharedFrom("cluster", [
    {
      at: "/listing",
      label: "Listing",
      kind: "listing",
      clears: [...ownDocuments, ...limits],
      placeholder,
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
      placeholder: () => (gpuTypes().length ? "or by type, below" : "such as 24Gi"),
      note: () =>
        plan.has("cluster/gpu_memory") && hasMemoryByType()
          ? "counts only for GPUs that have no type."
          : "",
      warn: warnOfOneAmountForAll,
      when: mayLackGpuMemory,
    },
    ...gpuTypes().map(
      (type) =>
        /** @type {FieldSpec} */ ({
          at: `/gpu_types/${stepFor(type)}`,
          key: memoryKey(type),
          label: `Memory of one ${type}`,
          kind: "amount",
          placeholder: "not given",
        }),
    ),
  ]);
}

/** @type {import("../base/api.js").Origins} */
export const LISTING_ORIGINS = {
  "/gpu_memory": "cluster/gpu_memory",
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
    case "broken":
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
    case "slurm": {
      const { nodes, partitions: pasted } = slurmListingsIn(listing);
      // A count of nodes has no use for the partitions' limits until one is named.
      return { slurm: { nodes, partitions: partitions ?? (partition && pasted), partition } };
    }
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
    throw new Refusal(`goes with ${DOCUMENT_NAMES[kind]}. Put those in “Listing”, or clear this.`, {
      key: `cluster/${name}`,
    });
  }
}

/** The API takes one amount or one map, whose keys are types of GPU and names of nodes.
 * @param {unknown} forOthers @param {Record<string, unknown> | undefined} byType */
function gpuMemory(forOthers, byType) {
  if (!byType) return forOthers;
  const { untypedNodes } = gpusOf(plan.get(LISTING));
  return { ...Object.fromEntries(untypedNodes.map((name) => [name, forOthers])), ...byType };
}

/** Turns the values of listingFields into the members of a request, and passes on the others.
 * @param {Record<string, any>} values @returns {Record<string, any>} */
export function withListedCluster(values) {
  const { listing, pods, quotas, pod, partitions, partition, gpu_memory, gpu_types, ...others } =
    values;
  const cluster = listing && listedCluster({ listing, pods, quotas, pod, partitions, partition });
  refuseStrayCompanions();
  return { ...others, ...cluster, gpu_memory: gpuMemory(gpu_memory, gpu_types) };
}
