// Once the plan has a trace or a listing, it is about the user's own run. The example's values that
// would bend its answer then give way. What was typed never does.
import { LISTING_KINDS, kindOf, runOfTrace } from "../base/documents.js";

const NO_RESERVE = { "cluster/reserve/memory": "" };
const NO_CLIENT_OR_RESERVE = {
  "cluster/client/num_cpus": "",
  "cluster/client/memory": "",
  "cluster/client/gpu_memory": "",
  ...NO_RESERVE,
};

/** @param {string} listing @returns {Record<string, string>} */
function besideListing(listing) {
  const kind = kindOf(listing);
  if (!LISTING_KINDS.includes(kind)) return {};
  // It lists nothing but GPUs, which a client with no needs would not use.
  if (kind === "nvidia_smi") return NO_RESERVE;
  return { ...NO_CLIENT_OR_RESERVE, ...(kind === "slurm" ? { "choose/offer": "slurm" } : {}) };
}

/** @param {string} trace @param {string[]} typedKeys @returns {Record<string, string>} */
function besideTrace(trace, typedKeys) {
  if (!trace.trim()) return {};
  const { clients, rounds } = runOfTrace(trace);
  // Whoever typed a median has taken the example's distribution for their own.
  const hasOwnDelays = typedKeys.some((key) => key.startsWith("delays/"));
  return {
    ...NO_CLIENT_OR_RESERVE,
    "plan/clients": Number.isInteger(clients) ? String(clients) : "",
    ...(Number.isInteger(rounds) && rounds ? { "forecast/training/rounds": String(rounds) } : {}),
    ...(hasOwnDelays ? {} : { "delays/type": "none" }),
  };
}

/** The text that stands in for the example's, by key.
 * @param {Map<string, string>} typed */
export function replacementsFor(typed) {
  return new Map(
    Object.entries({
      ...besideListing(typed.get("cluster/listing") ?? ""),
      ...besideTrace(typed.get("forecast/pilot") ?? "", [...typed.keys()]),
    }),
  );
}
