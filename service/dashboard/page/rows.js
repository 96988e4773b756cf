// Adds and removes the rows of a section, such as the nodes.
import { button } from "../base/dom.js";
import { rowsOf } from "../input/fields.js";
import { plan } from "../plan/store.js";
import { offerUndo } from "./notice.js";

/** @typedef {import("../input/fields.js").FormSpec} FormSpec */
/** @typedef {import("../input/fields.js").Section} Section */

/** The first click moves another row's button under the pointer, so a double click counts once.
 * @param {string} label @param {() => void} onClick @param {import("../base/dom.js").Attributes} attributes */
export function rowButton(label, onClick, attributes) {
  return button(label, (event) => event.detail <= 1 && onClick(), attributes);
}

/** @param {FormSpec} form @param {Section} section @returns {string[][]} the texts of each row */
function textsOf(form, section) {
  return rowsOf(form, section).map((_, row) =>
    section.fields.map(({ at }) => plan.get(`${form.name}${section.rows?.at}/${row}${at}`)),
  );
}

/** Only what changes is written, so that the rows before it stay the example's.
 * @param {FormSpec} form @param {Section} section @param {string[][]} texts @param {number} first changed row */
function store(form, section, texts, first) {
  const pointer = section.rows?.at ?? "";
  const changes = { [form.name + pointer]: String(texts.length) };
  for (let row = first; row < Math.max(texts.length, rowsOf(form, section).length); row++)
    section.fields.forEach(
      ({ at }, i) => (changes[`${form.name}${pointer}/${row}${at}`] = texts[row]?.[i] ?? ""),
    );
  plan.edit(changes);
  document.getElementById(pointer)?.focus();
}

/** @param {string} name @param {string[]} taken */
function freeName(name, taken) {
  const stem = name.replace(/-\d+$/, "");
  let number = 2;
  while (taken.includes(`${stem}-${number}`)) number++;
  return name && `${stem}-${number}`;
}

/** It is a copy of the last row, under another name.
 * @param {FormSpec} form @param {Section} section */
export function addRow(form, section) {
  const texts = textsOf(form, section);
  const copy = texts.at(-1)?.map((text, i) =>
    section.fields[i].label === "Name"
      ? freeName(
          text,
          texts.map((row) => row[i]),
        )
      : text,
  );
  store(form, section, [...texts, copy ?? []], texts.length);
}

/** @param {FormSpec} form @param {Section} section @param {number} row */
export function removeRow(form, section, row) {
  store(
    form,
    section,
    textsOf(form, section).filter((_, i) => i !== row),
    row,
  );
  offerUndo(`Removed ${section.rows?.noun} ${row + 1}.`);
}
