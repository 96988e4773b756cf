// The Choose view's inputs, and the request that they make with the client and the run.
import { originsUnder } from "../base/api.js";
import { Refusal } from "../base/refusal.js";
import { requestOf } from "../input/fields.js";
import { slurmListingsIn } from "../input/listings.js";
import { HARDWARE, UNIFIED_MEMORY, named } from "./cluster.js";
import { RUN_ORIGINS, runRequest } from "./forecast.js";
import { LISTING, LISTING_ORIGINS, listingKind, withListedCluster } from "./listing.js";
import { SLURM_SECTIONS, offersSlurm } from "./slurm-job.js";
import { CLIENT, RESERVE, UNCAPPED } from "./workload.js";

/** @type {import("../input/fields.js").FormSpec} */
export const chooseForm = {
  name: "choose",
  title: "Choose",
  sections: [
    {
      title: "The goal",
      fields: [
        { at: "/runs", label: "Runs", kind: "count", placeholder: "1" },
        { at: "/deadline_ms", label: "Deadline", kind: "time", placeholder: "none" },
        {
          at: "/max_side_by_side",
          label: "Most runs at a time",
          kind: "count",
          placeholder: "any",
        },
        {
          at: "/offer",
          label: "Choose among",
          kind: "text",
          size: "wide",
          choices: [
            ["machines", "machines to rent"],
            ["slurm", "Slurm's nodes"],
          ],
        },
        UNCAPPED,
      ],
    },
    CLIENT,
    {
      title: "Machines on offer",
      rows: { at: "/machines", noun: "machine" },
      when: () => !offersSlurm(),
      fields: [
        ...HARDWARE,
        { at: "/price_per_hour", label: "Price an hour", kind: "number", size: "narrow" },
        { at: "/max_count", label: "At most", kind: "count", placeholder: "64" },
        { at: "/speed", label: "Speed", kind: "number", placeholder: "1" },
        UNIFIED_MEMORY,
      ],
    },
    ...SLURM_SECTIONS,
    { ...RESERVE, folded: true },
    {
      title: "The script",
      folded: true,
      fields: [
        { at: "/setup", label: "Set-up lines", kind: "lines", placeholder: "module load cuda" },
        { at: "/app", label: "The app's folder", kind: "text", size: "wide", placeholder: "." },
        {
          at: "/run_configs",
          label: "Each run's config",
          kind: "lines",
          placeholder: "lr=0.1\nlr=0.01",
        },
      ],
    },
  ],
};

/** @param {Record<string, any>} values of the form */
function withSlurm({ slurm: account, ...values }) {
  if (listingKind() !== "slurm") {
    const message =
      "needs what `scontrol show nodes` prints. Paste it, or drop its file on the page.";
    throw new Refusal(message, { key: LISTING });
  }
  const request = withListedCluster(values);
  const pasted = slurmListingsIn(values.listing);
  const partitions = request.slurm.partitions ?? pasted.partitions;
  return { ...request, slurm: { ...pasted, ...request.slurm, partitions, ...account } };
}

const SLURM_ACCOUNT = ["qos", "associations", "user", "account", "use_qos", "cluster"];

/** @type {import("../base/api.js").Origins} */
const ORIGINS = {
  "": "choose",
  "/client": "cluster/client",
  "/reserve": "cluster/reserve",
  "/uncapped": "cluster/uncapped",
  ...LISTING_ORIGINS,
  ...Object.fromEntries(SLURM_ACCOUNT.map((name) => [`/slurm/${name}`, `choose/slurm/${name}`])),
  ...originsUnder("/run", RUN_ORIGINS),
};

/** @returns {import("../base/api.js").Call} */
export function chooseCall() {
  const values = requestOf(chooseForm, ({ at }) => at !== "/offer");
  const body = {
    ...(offersSlurm()
      ? withSlurm(values)
      : { ...values, machines: named(values.machines, "Machine") }),
    // Each choice has its own cores.
    run: { ...runRequest(), cores: undefined },
  };
  return { path: "v1/cluster-plan", body, origins: ORIGINS };
}
