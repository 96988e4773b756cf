// Errors and warnings, each in the page's words and tied to the field that it is about.
import { button, html } from "../base/dom.js";
import { allFields, placeOf } from "../forms/places.js";
import { goTo } from "../plan/session.js";
import { plan } from "../plan/store.js";
import { reword } from "./wording.js";

/** @typedef {import("../input/fields.js").FormSpec} FormSpec */
/** @typedef {{code: string, message: string}} Warning */
/**
 * @typedef {object} Remark
 * @property {"error" | "warning"} level
 * @property {string} text
 * @property {import("../forms/places.js").Place} [place]
 * @property {import("../base/refusal.js").Reading[]} readings
 */

const NODES = ["cluster/nodes", "cluster/listing"];

/** The inputs that can answer each warning. The first that shows is taken.
 * @type {Record<string, string[]>} */
const WARNING_KEYS = {
  flower_overcounts: ["cluster/client/num_gpus"],
  flower_undercounts: ["cluster/client/num_gpus"],
  gpu_fragmentation: ["cluster/client/num_gpus"],
  gpu_memory_overcommitted: ["cluster/client/num_gpus"],
  gpu_memory_unknown: ["cluster/gpu_memory", ...NODES],
  ambiguous_unit: ["cluster/pod", "cluster/listing"],
  pool_exceeds_clients: ["plan/clients"],
  pool_below_capacity: NODES,
  flower_concurrency_cap: ["cluster/uncapped"],
  listing_truncated: ["cluster/listing"],
  constraint_not_applied: ["cluster/pod", "cluster/pods"],
  pods_not_listed: ["cluster/pods"],
  no_requests: ["cluster/pod"],
  autoscaling: ["cluster/listing"],
  cpu_rounded_up: ["cluster/listing"],
  partition_node_limit: ["cluster/partition"],
  memory_not_counted: ["cluster/client/memory"],
  reserve_not_kept: ["cluster/reserve"],
  short_pilot: ["forecast/pilot"],
  cost_extrapolated: ["forecast/cost/samples", "forecast/pilot"],
  cpu_use_unknown: ["forecast/cost/cpu_share"],
  core_sharing_unmeasured: ["forecast/pool_from", "forecast/pilot"],
  gpu_sharing_unmeasured: ["forecast/pool_from", "forecast/pilot"],
  speed_assumed: ["choose/machines/0/speed", "choose/offer"],
  similar_labels: ["data/names"],
  delay_at_limit: ["delays/cap_ms"],
  shares_ignored: ["allocation/strategy"],
  shares_all_zero: ["allocation/groups"],
  shares_clipped: ["allocation/strategy"],
  more_workers_do_not_help: ["forecast/workers"],
  straggler: ["forecast/training/deadline_ms"],
  cohort_capped: ["forecast/training/over_selection"],
  overhead_clamped: ["forecast/cost/samples", "forecast/pilot"],
};

/** @param {string} text @param {FormSpec} form */
function placeNamedIn(text, form) {
  const label = /“(.+?)”/.exec(text)?.[1];
  const named = allFields(form).find(({ field }) => field.label === label);
  return named && placeOf(named.field.key, form);
}

/** @param {Warning[]} warnings @param {FormSpec} form @returns {Remark[]} */
export function warningRemarks(warnings, form) {
  const distinct = new Map(warnings.map(({ code, message }) => [message, code]));
  return [...distinct].map(([message, code]) => {
    const place = (WARNING_KEYS[code] ?? []).map((key) => placeOf(key, form)).find(Boolean);
    const text = reword(message, form, place?.field.key ?? "");
    return { level: "warning", text, place: place ?? placeNamedIn(text, form), readings: [] };
  });
}

/** For an input that has no field on the page, such as a list with no rows.
 * @param {string} key */
function inputName(key) {
  return key.split("/").slice(1).join(" ").replaceAll("_", " ");
}

/** @param {import("../base/refusal.js").Refusal} refusal @param {FormSpec} form @returns {Remark} */
export function errorRemark({ message, key, status, readings }, form) {
  const place = placeOf(key, form);
  const words = status ? reword(message, form, key) : message;
  const subject = place?.label ?? inputName(key);
  const sentence = `${subject ? `${subject}: ` : ""}${words}${/[.?!]$/.test(words) ? "" : "."}`;
  const text = sentence[0].toUpperCase() + sentence.slice(1);
  return { level: "error", text, place, readings };
}

/** @param {import("../forms/places.js").Place} place */
function visit({ form, field }) {
  goTo(form.name);
  const control = document.getElementById(field.at);
  control?.closest("details")?.setAttribute("open", "");
  control?.scrollIntoView({ block: "center" });
  control?.focus();
}

/** @param {Remark} remark */
function answers({ place, readings }) {
  return readings.map(({ label, text }) =>
    button(label, () => place && plan.edit({ [place.field.key]: text })),
  );
}

/** @param {Remark} remark */
export function remarkByField(remark) {
  return html("p", { class: remark.level }, remark.text, ...answers(remark));
}

/** With the way to its field, which may be out of sight or in another view.
 * @param {Remark} remark @param {FormSpec} current */
export function remarkInAnswer({ level, text, place }, current) {
  const elsewhere = place && place.form !== current;
  const label = elsewhere ? `Go to ${place.form.title}` : "Go to the field";
  const link = place && button(label, () => visit(place), { class: "link" });
  return html("p", { class: level }, `${text} `, link);
}
