// Links of version 2, from release 0.2.0. There the example's values stayed in force beside a trace
// or a listing, and some text was read in another way. This writes both out, so that such a link
// opens the plan that its sender saw.
import { stepFor } from "../base/pointer.js";

const CLIENT_AND_RESERVE = {
  "cluster/client/num_cpus": "2",
  "cluster/client/memory": "3.5Gi",
  "cluster/client/gpu_memory": "3900Mi",
  "cluster/reserve/memory": "8Gi",
};

/** The example's values that each document now replaces. */
const KEPT_BESIDE = {
  "cluster/listing": { ...CLIENT_AND_RESERVE, "choose/offer": "machines" },
  "forecast/pilot": {
    ...CLIENT_AND_RESERVE,
    "plan/clients": "100",
    "delays/type": "lognormal",
    "forecast/clients_from": "trace",
    "forecast/training/rounds": "200",
  },
};

/** A point such as that of `1.234` marked decimals, unless something else in the list said
 * otherwise. A fourth decimal settles it without the question that it would get today.
 * @param {string} key @param {string} text */
function withClearDecimals(key, text) {
  if (/\d,\d|\.\d\d0(?!\d)|\.\d+\./.test(text) || !/[\n\t;]/.test(text)) return text;
  if (key === "forecast/cost/samples")
    return text.replace(/(?<![\d.])[1-9]\d{0,2}\.\d{3}(?= ?[a-z]*\s*$)/m, "$&0");
  const isList = /^(delays\/samples_ms|allocation\/groups\/\d+\/shares)$/.test(key);
  return isList ? text.replace(/(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)/, "$&0") : text;
}

/** @param {string} view @param {import("./store.js").Edits} linked */
export function upgradeFromV2(view, { typed: linked, missing }) {
  const kept = Object.entries(KEPT_BESIDE)
    .filter(([key]) => linked[key]?.trim() || missing.includes(key))
    .flatMap(([, values]) => Object.entries(values))
    .filter(([key]) => !(key in linked));
  const typed = Object.fromEntries([
    ...kept,
    ...Object.entries(linked).map(([key, text]) => [key, withClearDecimals(key, text)]),
  ]);
  // With its own seed empty, Delays drew with 0, and the other views with Data's.
  if (typed["delays/seed"]?.trim() === "" && view !== "delays")
    typed["delays/seed"] = typed["data/seed"] ?? "0";
  // Stats had no rounds of its own.
  const rounds = linked["forecast/training/rounds"];
  if (view === "stats" && rounds)
    typed[`stats/rounds/${stepFor(typed["stats/run"] ?? "")}`] = rounds;
  const notice =
    "This link is from an earlier release, which planned with the example's values beside a trace " +
    "or a listing. They are kept as if typed, so check the client, the reserve and the delays.";
  return { edits: { typed, missing }, notices: kept.length ? [notice] : [] };
}
