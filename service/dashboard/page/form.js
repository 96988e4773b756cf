// A view's form. Under each line of fields is room for how they were read, and for remarks on them.
import { button, html } from "../base/dom.js";
import { patchChildren } from "../base/patch.js";
import { Refusal } from "../base/refusal.js";
import { MOST_ROWS, fieldsOf, rowsOf } from "../input/fields.js";
import { readInput } from "../input/values.js";
import { session } from "../plan/session.js";
import { plan } from "../plan/store.js";
import { Control, widthOf } from "./control.js";
import { remarkByField } from "./remarks.js";

/** @typedef {import("../input/fields.js").Field} Field */
/** @typedef {import("../input/fields.js").Section} Section */

const LINE_WIDTH = 6;

/** @param {Field[]} fields */
function inLines(fields) {
  /** @type {Field[][]} */
  const lines = [];
  let room = 0;
  for (const field of fields) {
    if (widthOf(field) > room) {
      lines.push([]);
      room = LINE_WIDTH;
    }
    lines[lines.length - 1].push(field);
    room -= widthOf(field);
  }
  return lines;
}

/** @param {Field} field */
function notesOn(field) {
  const notes = [];
  try {
    notes.push(readInput(field).note);
  } catch (error) {
    // It shows as a remark, once the user has stopped typing.
    if (!(error instanceof Refusal)) throw error;
  }
  if (session.leftOut.includes(field.key))
    notes.push("too long for a link, so whoever opens this one will be asked for it.");
  const subject = widthOf(field) === LINE_WIDTH ? "" : `${field.label}: `;
  return notes.filter(Boolean).map((note) => html("p", { class: "hint note" }, subject + note));
}

export class Form {
  /** @param {import("../input/fields.js").FormSpec} spec */
  constructor(spec) {
    this.spec = spec;
    this.layout = "";
    /** Controls outlive a change of layout, and with them the caret. @type {Map<string, Control>} */
    this.controls = new Map();
    /** @type {{fields: Field[], below: HTMLElement}[]} */
    this.lines = [];
    /** @type {import("./remarks.js").Remark[]} */
    this.remarks = [];
    this.element = html("form", { "aria-label": "Inputs" });
    this.element.addEventListener("submit", (event) => event.preventDefault());
    this.refresh();
  }

  refresh(remarks = this.remarks) {
    this.remarks = remarks;
    const fields = fieldsOf(this.spec);
    const layout = fields.map(({ key }) => key).join();
    if (layout !== this.layout) this.build();
    this.layout = layout;
    for (const field of fields) this.controlOf(field).refresh(field);
    for (const line of this.lines) this.annotate(line.fields, line.below);
  }

  /** @param {Field} field */
  controlOf(field) {
    const control = this.controls.get(field.key) ?? new Control(field);
    this.controls.set(field.key, control);
    return control;
  }

  /** @param {Field[]} fields @param {HTMLElement} below */
  annotate(fields, below) {
    const shown = fields.flatMap((field) => {
      const own = this.remarks.filter(({ place }) => place?.field.key === field.key);
      const { input } = this.controlOf(field);
      const isWrong = own.some(({ level }) => level === "error");
      input.ariaInvalid = isWrong ? "true" : null;
      input.setAttribute("aria-describedby", below.id);
      if (isWrong) input.closest("details")?.setAttribute("open", "");
      return [...notesOn(field), ...own.map(remarkByField)];
    });
    patchChildren(below, shown);
  }

  build() {
    const focused = document.activeElement?.id;
    const opened = [...this.element.querySelectorAll("details[open]")].map(({ id }) => id);
    const sections = this.spec.sections.filter(({ when }) => !when || when());
    this.lines = [];
    this.element.replaceChildren(...sections.map((section) => this.buildSection(section, opened)));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** @param {Field[]} fields */
  buildLines(fields) {
    return inLines(fields).map((line) => {
      const below = html("div", { class: "below", id: `below${line[0].at}` });
      this.lines.push({ fields: line, below });
      const controls = line.map((field) => this.controlOf(field).element);
      return html("div", { class: "line" }, ...controls, below);
    });
  }

  /** @param {Section} section @param {string[]} opened the ids of folded sections that are open */
  buildSection(section, opened) {
    const { title, rows, hint, folded } = section;
    const fields = rowsOf(this.spec, section);
    const content = [
      hint && html("p", { class: "hint" }, hint),
      ...(rows ? this.buildRows(section, rows, fields) : this.buildLines(fields[0])),
    ];
    if (!folded) return html("fieldset", {}, html("legend", {}, title), ...content);
    const id = `section${fields[0][0].at}`;
    const open = opened.includes(id) || fields[0].some(({ key }) => plan.has(key)) ? "" : undefined;
    return html(
      "details",
      { id, open },
      html("summary", {}, title),
      html("fieldset", {}, ...content),
    );
  }

  /** @param {Section} section @param {{at: string, noun: string}} rows @param {Field[][]} fields */
  buildRows(section, { at, noun }, fields) {
    const add = button(`Add a ${noun}`, () => this.moveRows(section, fields.length, 1), { id: at });
    add.disabled = fields.length >= MOST_ROWS;
    const built = fields.map((row, i) =>
      html(
        "div",
        { class: "row", role: "group", "aria-label": `${noun} ${i + 1}` },
        ...this.buildLines(row),
        button("Remove", () => this.moveRows(section, i, -1), {
          class: "link",
          "aria-label": `Remove ${noun} ${i + 1}`,
        }),
      ),
    );
    return [...built, add];
  }

  /** Adds a copy of the last row, or takes one out and closes the gap.
   * @param {Section} section @param {number} first @param {1 | -1} added */
  moveRows(section, first, added) {
    const pointer = section.rows?.at ?? "";
    const list = this.spec.name + pointer;
    const before = rowsOf(this.spec, section).length;
    const changes = { [list]: String(before + added) };
    for (let row = first; row < Math.max(before, before + added); row++) {
      const isGone = row === before + added;
      for (const { at } of section.fields)
        changes[`${list}/${row}${at}`] = isGone ? "" : plan.get(`${list}/${row - added}${at}`);
    }
    plan.edit(changes);
    document.getElementById(pointer)?.focus();
  }
}
