// From a form's table of fields, and what is typed in them, to a request.
import { liesIn, stepsOf } from "../base/pointer.js";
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
 * @property {string | (() => string)} [placeholder]
 * @property {() => string} [note] It shows under the field, beside how its text was read.
 * @property {(key: string) => string} [warn] What is doubtful about its text, or "".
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

/** The fields of one form, for another form that shows them too.
 * @param {string} owner the name of the first form @param {FieldSpec[]} fields */
export function sharedFrom(owner, fields) {
  return fields.map((field) => ({ key: owner + field.at, ...field }));
}

/** For the name of a row, since the answer tells rows apart by their names.
 * @param {string} key such as "choose/machines/1/name" */
export function warnOfTakenName(key) {
  const [, list, row, member] = /^(.*)\/(\d+)(\/\w+)$/.exec(key) ?? [];
  const name = plan.get(key).trim();
  const earlier = Array.from({ length: Number(row) }, (_, i) =>
    plan.get(`${list}/${i}${member}`).trim(),
  );
  const isTaken = name && earlier.includes(name);
  return isTaken
    ? `"${name}" is an earlier row's name too, so the answer cannot tell the two apart.`
    : "";
}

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

/** @param {any} request @param {Field} field @param {unknown} value */
function put(request, { at, row }, value) {
  const steps = stepsOf(at);
  let parent = request;
  for (let i = 0; i + 1 < steps.length; i++)
    parent = parent[steps[i]] ??= row && /^\d/.test(steps[i + 1]) ? [] : {};
  parent[steps[steps.length - 1]] = value;
}

/** An empty input is left out, but an empty row stays, so that the rows keep their numbers.
 * @param {FormSpec} form @param {(field: Field) => boolean} [wanted]
 * @returns {Record<string, any>} */
export function requestOf(form, wanted = () => true) {
  const request = {};
  for (const field of fieldsOf(form).filter(wanted)) {
    const { value } = readInput(field);
    if (value !== undefined || field.row) put(request, field, value);
  }
  return request;
}

/** The part of a form's request that lies at some pointers.
 * @param {FormSpec} form @param {string[]} pointers */
export function partOf(form, ...pointers) {
  return requestOf(form, ({ at }) => pointers.some((pointer) => liesIn(at, pointer)));
}
