// The fields that describe the client and the run, which several views show.
import { is, sharedFrom } from "../input/fields.js";
import { plan } from "../plan/store.js";

/** @typedef {import("../input/fields.js").FieldSpec} FieldSpec */
/** @typedef {import("../input/fields.js").Section} Section */

export const TRACE = "forecast/pilot";
export const hasTrace = () => plan.has(TRACE);
export const inRounds = is("forecast/training/mode", "sync");

/** @param {string} otherwise */
const fromTraceOr = (otherwise) => () => (hasTrace() ? "the trace's" : otherwise);

/** @type {Section} */
export const CLIENT = {
  title: "One client",
  when: () => !plan.has("cluster/pod"),
  fields: sharedFrom("cluster", [
    { at: "/client/num_cpus", label: "CPUs", kind: "amount", placeholder: "1" },
    {
      at: "/client/memory",
      label: "Memory",
      kind: "amount",
      placeholder: fromTraceOr("not counted"),
    },
    {
      at: "/client/gpu_memory",
      label: "GPU memory",
      kind: "amount",
      placeholder: fromTraceOr("none"),
    },
    { at: "/client/num_gpus", label: "GPU share", kind: "amountOrShare", placeholder: "by memory" },
  ]),
};

/** For when a listing has taken the example's client away, and nothing stands in its place.
 * @param {Record<string, any>} request with the cluster @param {boolean} usesTrace
 * @returns {import("../base/api.js").Finding[]} */
export function warnOfUnknownClient({ client, kubernetes }, usesTrace) {
  if (client || kubernetes?.pod || usesTrace || !plan.isReplaced("cluster/client/memory"))
    return [];
  const message =
    "Nothing says what your client needs, so it is taken to need 1 CPU, no memory and no GPU. " +
    "Fill in “One client”, or plan for Flower with a pilot run's trace.";
  return [{ level: "warning", message, key: "cluster/client/memory" }];
}

/** @type {Section} */
export const RESERVE = {
  title: "Kept back on each node",
  hint: "An amount, or a part such as 10%.",
  fields: sharedFrom("cluster", [
    { at: "/reserve/num_cpus", label: "CPUs", kind: "amount", size: "narrow" },
    { at: "/reserve/memory", label: "Memory", kind: "amount", size: "narrow" },
    { at: "/reserve/gpu_memory", label: "GPU memory", kind: "amounts", size: "narrow" },
  ]),
};

/** @type {FieldSpec} */
export const COHORT = {
  at: "/clients_per_round",
  key: "forecast/training/clients_per_round",
  label: "Clients a round",
  kind: "count",
  placeholder: fromTraceOr("all"),
  when: inRounds,
};

/** @type {FieldSpec} */
export const EVALUATED = {
  at: "/evaluate_per_round",
  key: "forecast/evaluate/clients_per_round",
  label: "Clients that evaluate",
  kind: "count",
  when: inRounds,
};

/** @type {FieldSpec} */
export const MODEL = {
  at: "/model_bytes",
  key: "plan/model_bytes",
  label: "Size of the model",
  kind: "amount",
  placeholder: fromTraceOr("such as 30MB"),
};

/** @type {FieldSpec} */
export const SCALE_ROWS = {
  at: "/scale/rows",
  key: "forecast/scale/rows",
  label: "Rows, with another client count",
  kind: "text",
  size: "wide",
  choices: [
    ["", "(not said)"],
    ["total", "keep the trace's total"],
    ["each", "keep each client's"],
  ],
};

/** @type {FieldSpec} */
export const SCALE_COHORT = {
  at: "/scale/cohort",
  key: "forecast/scale/cohort",
  label: "Rounds, with another client count",
  kind: "text",
  size: "wide",
  choices: [
    ["", "(not said)"],
    ["fraction", "keep the trace's share of clients"],
    ["count", "keep the trace's number of clients"],
  ],
};

/** @type {FieldSpec} */
export const UNCAPPED = {
  at: "/uncapped",
  key: "cluster/uncapped",
  label: "Flower's cap is lifted",
  kind: "flag",
};

/** @type {import("../base/api.js").Origins} */
export const WORKLOAD_ORIGINS = {
  "/clients": "plan/clients",
  "/model_bytes": "plan/model_bytes",
  "/pilot": TRACE,
  "/scale": "forecast/scale",
};
