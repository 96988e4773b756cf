// Finds the field that a key names, in whichever form has it.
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
/** @typedef {Shown & {label: string}} Place `label` names it for a reader who cannot see the form. */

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
export function allFields(first) {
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
  return pointer
    .split("/")
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? `entry ${Number(step) + 1}` : step))
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** @param {Shown} shown @param {Shown[]} all */
function labelOf({ form, field, title }, all) {
  if (field.row) return `${field.label} of ${field.row}`;
  const isRepeated = all.some(
    (other) => other.form === form && other.title !== title && other.field.label === field.label,
  );
  return isRepeated ? `${field.label} (${title[0].toLowerCase()}${title.slice(1)})` : field.label;
}

/** The field that a key names or lies in, or else the first of the group that it names.
 * @param {string} key @param {FormSpec} current @returns {Place | undefined} */
export function placeOf(key, current) {
  if (!key.includes("/")) return undefined;
  const all = allFields(current);
  const own = all.find(({ field }) => `${key}/`.startsWith(`${field.key}/`));
  if (own) {
    const label = [labelOf(own, all), ...inWords(key.slice(own.field.key.length))].join(", ");
    return { ...own, label };
  }
  const first = all.find(({ field }) => field.key.startsWith(`${key}/`));
  if (!first) return undefined;
  const isRow = first.field.row && /\/\d+$/.test(key);
  return { ...first, label: isRow ? capitalised(first.field.row ?? "") : first.title };
}
