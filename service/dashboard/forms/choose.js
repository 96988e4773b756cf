// The Choose view's inputs, and the request that they make with the client and the run.
import { originsUnder } from "../base/api.js";
import { Refusal } from "../base/refusal.js";
import { is, requestOf } from "../input/fields.js";
import { HARDWARE, POOL_ORIGINS, clusterForm, listingKind, poolRequest } from "./cluster.js";
import { RUN_ORIGINS, runRequest } from "./forecast.js";

export const offersMachines = is("choose/offer", "machines");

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
          at: "/offer",
          label: "Choose among",
          kind: "text",
          size: "wide",
          choices: [
            ["machines", "machines to rent"],
            ["slurm", "Slurm's nodes, from Cluster"],
          ],
        },
        { at: "/uncapped", key: "cluster/uncapped", label: "Flower's cap is lifted", kind: "flag" },
      ],
    },
    {
      title: "Machines on offer",
      rows: { at: "/machines", noun: "machine" },
      when: offersMachines,
      fields: [
        ...HARDWARE,
        { at: "/price_per_hour", label: "Price an hour", kind: "number", size: "narrow" },
        { at: "/max_count", label: "At most", kind: "count", placeholder: "64" },
        { at: "/speed", label: "Speed", kind: "number", placeholder: "1" },
      ],
    },
  ],
};

function slurmOffer() {
  if (listingKind() !== "slurm") {
    const message = "needs what `scontrol show nodes` prints. Drop that file on the page.";
    throw new Refusal(message, { key: "choose/offer" });
  }
  const { slurm, gpu_memory } = poolRequest();
  return { slurm, gpu_memory };
}

/** @returns {import("../base/api.js").Call} */
export function chooseCall() {
  const body = {
    ...requestOf(chooseForm, ({ at }) => at !== "/offer"),
    ...requestOf(clusterForm, ({ at }) => /^\/(client|reserve)\//.test(at)),
    ...(offersMachines() ? {} : slurmOffer()),
    // Each choice has its own cores.
    run: { ...runRequest(), cores: undefined },
  };
  const origins = {
    ...POOL_ORIGINS,
    "/machines": "choose/machines",
    "/runs": "choose/runs",
    "/deadline_ms": "choose/deadline_ms",
    ...originsUnder("/run", RUN_ORIGINS),
  };
  return { path: "v1/cluster-plan", body, origins };
}
