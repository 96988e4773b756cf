// Errors, warnings and notes, each tied by its pointer to the field that it is about.
import { button, html } from "../base/dom.js";
import { placeOf } from "../forms/places.js";
import { goTo } from "../plan/session.js";
import { plan } from "../plan/store.js";
import { withLabels } from "./labels.js";

/** @typedef {import("../input/fields.js").FormSpec} FormSpec */
/**
 * @typedef {object} Remark
 * @property {"error" | "warning" | "note"} level
 * @property {string} text
 * @property {import("../forms/places.js").Place} [place]
 * @property {import("../base/refusal.js").Reading[]} readings
 */

/** The fields' own doubts, and then the server's.
 * @param {import("../base/api.js").Finding[]} findings
 * @param {import("../forms/places.js").Shown[]} inputs @param {FormSpec} form @returns {Remark[]} */
export function findingRemarks(findings, inputs, form) {
  const own = inputs
    .map(({ field: { key, warn } }) => ({
      level: /** @type {const} */ ("warning"),
      key,
      message: warn?.(key) ?? "",
    }))
    .filter(({ message }) => message);
  const labelled = findings.map((each) => ({
    ...each,
    message: withLabels(each.message, form, each),
  }));
  const distinct = new Map([...own, ...labelled].map((each) => [each.key + each.message, each]));
  return [...distinct.values()].map(({ level, key, message }) => {
    const place = placeOf(key, form);
    // A message about one row need not say which.
    const subject = place?.field.row && /\/\d+(\/|$)/.test(key) ? `${place.label}: ` : "";
    return { level, text: subject + message, place, readings: [] };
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
  const words = status ? withLabels(message, form, { key, isRefusal: true }) : message;
  const subject = place?.label ?? inputName(key);
  const sentence = `${subject ? `${subject}: ` : ""}${words}${/[.?!]$/.test(words) ? "" : "."}`;
  const text = sentence[0].toUpperCase() + sentence.slice(1);
  return { level: "error", text, place, readings };
}

/** @param {import("../forms/places.js").Shown} shown */
export function visit({ form, field }) {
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
