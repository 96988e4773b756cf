// Shows a reply's `workload`: what the server took the run to be, and where each value came from.
import { html } from "../base/dom.js";
import { bytes, number } from "../base/format.js";
import { card } from "../page/cards.js";
import { plan } from "../plan/store.js";

/** Each member, with its label, its format, and the input that gives it when it is typed.
 * @type {[member: string, label: string, show: (value: number) => string, key?: string][]} */
const MEMBERS = [
  ["clients", "Clients", number, "plan/clients"],
  ["clients_per_round", "Clients a round", number],
  ["evaluate_per_round", "Clients that evaluate", number],
  ["total_rows", "Rows in all", number, "data/class_counts"],
  ["model_bytes", "Size of the model", bytes],
  ["client/memory", "A client's memory", bytes, "cluster/client/memory"],
  ["client/gpu_memory", "A client's GPU memory", bytes, "cluster/client/gpu_memory"],
  ["driver_memory", "The driver's memory", bytes],
];

/** @type {Record<string, string | undefined>} */
const SOURCES = {
  typed: "as typed",
  pilot: "from the trace",
  scaled: "scaled from the trace",
  default: "by default",
};

/** @param {Record<string, any> | undefined} workload */
export function workloadCard(workload) {
  if (!workload) return undefined;
  const items = MEMBERS.flatMap(([member, label, show, key = ""]) => {
    const value = member
      .split("/")
      .reduce((parent, step) => parent?.[step], /** @type {any} */ (workload));
    if (value === undefined) return [];
    const source = workload.sources[member];
    const origin = source === "typed" && plan.isExample(key) ? "the example's" : SOURCES[source];
    return html(
      "div",
      {},
      html("dt", {}, label),
      html("dd", {}, show(value), origin && html("small", {}, origin)),
    );
  });
  return card("What the run was taken to be", html("dl", { class: "workload" }, ...items));
}
