// From a form's table of fields, and what is typed in them, to a request.
import { plan } from "../plan/store.js";
import { readInput } from "./values.js";

/**
 * @typedef {object} FieldSpec
 * @property {string} at Its pointer in the form's request, or in a row. It is the control's id too.
 * @property {string} label
 * @property {import("./values.js").Kind} kind
 * @property {string} [key] In the plan, for an input that another form has too.
 * @property {(string | [value: string, label: string])[]} [choices]
 * @property {"narrow" | "wide"} [size] A third of a line or all of it, in place of half.
 * @property {string} [placeholder]
 * @property {string[]} [clears] The keys of inputs that mean nothing once this one is emptied.
 * @property {(row: string) => boolean} [when] It gets the key of its row, if it is in one.
 *
 * @typedef {FieldSpec & {key: string, row?: string}} Field `row` is such as "node 2".
 *
 * @typedef {object} Section
 * @property {string} title
 * @property {FieldSpec[]} fields
 * @property {{at: string, noun: string}} [rows] The fields repeat. The input at `at` counts them.
 * @property {string} [hint]
 * @property {boolean} [folded] Closed at first, unless one of its inputs is filled in.
 * @property {() => boolean} [when]
 *
 * @typedef {{name: string, title: string, sections: Section[]}} FormSpec
 */

export const MOST_ROWS = 200;

/** The one client count. @type {FieldSpec} */
export const CLIENTS = { at: "/clients", key: "plan/clients", label: "Clients", kind: "count" };

/** @param {string} key @param {string[]} values */
export function is(key, ...values) {
  return () => values.includes(plan.get(key));
}

/** The fields that show: one list, or one for each row.
 * @param {FormSpec} form @param {Section} section @returns {Field[][]} */
export function rowsOf({ name }, { fields, rows, when }) {
  if (when && !when()) return [];
  const shown = (row = "") => fields.filter((field) => !field.when || field.when(row));
  if (!rows) return [shown().map((field) => ({ key: name + field.at, ...field }))];
  const length = Math.min(Number(plan.get(name + rows.at)) || 0, MOST_ROWS);
  return Array.from({ length }, (_, row) =>
    shown(`${name}${rows.at}/${row}`).map((field) => {
      const at = `${rows.at}/${row}${field.at}`;
      return { ...field, at, key: name + at, row: `${rows.noun} ${row + 1}` };
    }),
  );
}

/** @param {FormSpec} form */
export function fieldsOf(form) {
  return form.sections.flatMap((section) => rowsOf(form, section).flat());
}

/** @param {any} request @param {string} pointer @param {unknown} value */
function put(request, pointer, value) {
  const keys = pointer.split("/").slice(1);
  let parent = request;
  for (let i = 0; i + 1 < keys.length; i++)
    parent = parent[keys[i]] ??= /^\d/.test(keys[i + 1]) ? [] : {};
  parent[keys[keys.length - 1]] = value;
}

/** An empty input is left out, but an empty row stays, so that the rows keep their numbers.
 * @param {FormSpec} form @param {(field: Field) => boolean} [wanted]
 * @returns {Record<string, any>} */
export function requestOf(form, wanted = () => true) {
  const request = {};
  for (const field of fieldsOf(form).filter(wanted)) {
    const { value } = readInput(field);
    if (value !== undefined || field.row) put(request, field.at, value);
  }
  return request;
}
