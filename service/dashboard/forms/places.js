// Finds the field that a key names, in whichever form has it.
import { keyAt } from "../base/api.js";
import { liesIn, stepFor, stepsOf } from "../base/pointer.js";
import { rowsOf } from "../input/fields.js";
import { allocationForm } from "./allocation.js";
import { chooseForm } from "./choose.js";
import { clusterForm } from "./cluster.js";
import { dataForm } from "./data.js";
import { delaysForm } from "./delays.js";
import { forecastForm } from "./forecast.js";
import { statsForm } from "./stats.js";

/** @typedef {import("../input/fields.js").FormSpec} FormSpec */
/** @typedef {{form: FormSpec, field: import("../input/fields.js").Field, title: string}} Shown */
/**
 * @typedef {Shown & {label: string, isGroup?: boolean}} Place `label` names it for a reader who
 *   cannot see the form. If it is a group of fields, `field` is only the first of them.
 */

const FORMS = [
  clusterForm,
  dataForm,
  delaysForm,
  forecastForm,
  chooseForm,
  allocationForm,
  statsForm,
];

/** Each field that shows, with the title of its section.
 * @param {FormSpec} first @returns {Shown[]} */
export function allFields(first = FORMS[0]) {
  return [...new Set([first, ...FORMS])].flatMap((form) =>
    form.sections.flatMap((section) =>
      rowsOf(form, section)
        .flat()
        .map((field) => ({ form, field, title: section.title })),
    ),
  );
}

/** @param {string} text */
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** A place inside an input, such as an entry of a list, in words.
 * @param {string} pointer */
function inWords(pointer) {
  return stepsOf(pointer).map((step) => (/^\d+$/.test(step) ? `entry ${Number(step) + 1}` : step));
}

/** @param {Shown} shown @param {Shown[]} all */
function labelOf({ form, field, title }, all) {
  if (field.row) return `${field.label} of ${field.row}`;
  const isRepeated = all.some(
    (other) => other.form === form && other.title !== title && other.field.label === field.label,
  );
  return isRepeated ? `${field.label} (${title[0].toLowerCase()}${title.slice(1)})` : field.label;
}

/** The innermost field that a key names or lies in.
 * @param {string} key @param {Shown[]} all */
function fieldHolding(key, all) {
  const holders = all.filter(({ field }) => liesIn(key, field.key));
  return holders.sort((a, b) => b.field.key.length - a.field.key.length).at(0);
}

/** The field that a key names or lies in, or else the group that it names, or else its row.
 * @param {string} key @param {FormSpec} current @returns {Place | undefined} */
export function placeOf(key, current) {
  if (!key.includes("/")) return undefined;
  const all = allFields(current);
  const own = fieldHolding(key, all);
  if (own) {
    const label = [labelOf(own, all), ...inWords(key.slice(own.field.key.length))].join(", ");
    return { ...own, label };
  }
  const first = all.find(({ field }) => liesIn(field.key, key));
  if (!first) return placeOf(/^(.*\/\d+)\/./.exec(key)?.[1] ?? "", current);
  const isRow = first.field.row && /\/\d+$/.test(key);
  return {
    ...first,
    label: isRow ? capitalised(first.field.row ?? "") : first.title,
    isGroup: true,
  };
}

/** The fields that some requests were made from.
 * @param {import("../base/api.js").Call[]} calls @param {FormSpec} current @returns {Shown[]} */
export function inputsOf(calls, current) {
  const all = allFields(current);
  const byKey = new Map([...all].reverse().map((shown) => [shown.field.key, shown]));
  const used = new Set();
  /** @param {unknown} value @param {string} pointer @param {import("../base/api.js").Origins} origins */
  function visit(value, pointer, origins) {
    if (value === undefined) return;
    const shown = byKey.get(keyAt(pointer, origins));
    const isListOfValues = Array.isArray(value) && typeof value[0] !== "object";
    if (shown) used.add(shown);
    else if (value instanceof Object && !isListOfValues)
      for (const [name, member] of Object.entries(value))
        visit(member, `${pointer}/${stepFor(name)}`, origins);
  }
  for (const { body, origins = {} } of calls) visit(body, "", origins);
  return all.filter((shown) => used.has(shown));
}
