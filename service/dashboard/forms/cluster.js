// The Cluster view's inputs, and the request for a pool that Forecast shares with it.
import { CLIENTS, MOST_ROWS, is, requestOf, warnOfTakenName } from "../input/fields.js";
import { plan } from "../plan/store.js";
import { LISTING, LISTING_ORIGINS, listingFields, withListedCluster } from "./listing.js";
import {
  CLIENT,
  COHORT,
  EVALUATED,
  MODEL,
  RESERVE,
  SCALE_COHORT,
  SCALE_ROWS,
  UNCAPPED,
  WORKLOAD_ORIGINS,
  hasTrace,
} from "./workload.js";

/** @typedef {import("../input/fields.js").FieldSpec} FieldSpec */

export const runsFlower = is("plan/runner", "flower");

/** @param {string} node the key of its row */
const hasTypedGpus = (node) => !plan.has(`${node}/nvidia_smi`);

/** The keys of the typed nodes' rows. */
export const nodeRows = () =>
  Array.from(
    { length: Math.min(Number(plan.get("cluster/nodes")) || 0, MOST_ROWS) },
    (_, i) => `cluster/nodes/${i}`,
  );

/** What a node of this view and a machine of Choose have in common. @type {FieldSpec[]} */
export const HARDWARE = [
  { at: "/name", label: "Name", kind: "text", size: "narrow", warn: warnOfTakenName },
  { at: "/num_cpus", label: "CPUs", kind: "amount", size: "narrow" },
  { at: "/memory", label: "Memory", kind: "amount", size: "narrow" },
  { at: "/num_gpus", label: "GPUs", kind: "amount", size: "narrow", when: hasTypedGpus },
  { at: "/gpu_memory", label: "Memory a GPU", kind: "amounts", size: "narrow", when: hasTypedGpus },
];

/** @type {FieldSpec} */
export const UNIFIED_MEMORY = {
  at: "/unified_memory",
  label: "The GPU and the CPUs share one memory",
  kind: "flag",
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
    CLIENT,
    {
      title: "Nodes",
      rows: { at: "/nodes", noun: "node" },
      when: () => !plan.has(LISTING),
      hint: "With none, it is the machine that fedplan runs on.",
      fields: [
        ...HARDWARE,
        { at: "/count", label: "Machines", kind: "count", size: "narrow", placeholder: "1" },
        UNIFIED_MEMORY,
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
      get fields() {
        return listingFields(
          "scontrol show nodes\nray list nodes --format json\nkubectl get nodes -o json\n" +
            "a RayCluster's YAML",
          () => plan.has(LISTING) || !nodeRows().every(hasTypedGpus),
        );
      },
    },
    RESERVE,
    {
      title: "Flower's driver",
      when: runsFlower,
      fields: [
        MODEL,
        COHORT,
        EVALUATED,
        { at: "/driver_cpus", label: "Driver's CPUs", kind: "count", placeholder: "the fewest" },
        { ...SCALE_ROWS, when: hasTrace },
        { ...SCALE_COHORT, when: hasTrace },
        { at: "/ray_overhead", label: "Keep memory for Ray's own processes", kind: "flag" },
        UNCAPPED,
      ],
    },
  ],
};

/** @type {import("../base/api.js").Origins} */
export const POOL_ORIGINS = {
  "": "cluster",
  "/clients_per_round": "forecast/training/clients_per_round",
  "/evaluate_per_round": "forecast/evaluate/clients_per_round",
  ...WORKLOAD_ORIGINS,
  ...LISTING_ORIGINS,
};

/** The server numbers rows from 0 and the form from 1, so each row is sent with a name.
 * @param {Record<string, any>[] | undefined} rows @param {string} noun */
export function named(rows, noun) {
  return rows?.map((row, i) => ({ ...row, name: row.name ?? `${noun} ${i + 1}` }));
}

/** The hardware and the client, as pool-size, flower-settings and run-plan take them. The fields
 * that this view shares with Forecast describe the run, and are left out.
 * @returns {Record<string, any>} */
export function poolRequest() {
  const request = withListedCluster(
    requestOf(clusterForm, ({ key }) => key.startsWith("cluster/")),
  );
  return { ...request, nodes: named(request.nodes, "Node") };
}
