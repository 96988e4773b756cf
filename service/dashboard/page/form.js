// A view's form. Under each line of fields is room for how they were read, and for remarks on them.
import { html } from "../base/dom.js";
import { patchChildren } from "../base/patch.js";
import { Refusal } from "../base/refusal.js";
import { MOST_ROWS, fieldsOf, rowsOf } from "../input/fields.js";
import { readInput } from "../input/values.js";
import { session } from "../plan/session.js";
import { plan } from "../plan/store.js";
import { Control, widthOf } from "./control.js";
import { remarkByField } from "./remarks.js";
import { addRow, removeRow, rowButton } from "./rows.js";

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
  const notes = [field.note?.()];
  try {
    notes.push(readInput(field).note);
  } catch (error) {
    // It shows as a remark, once the user has stopped typing.
    if (!(error instanceof Refusal)) throw error;
  }
  if (plan.isReplaced(field.key) && plan.has(field.key) && !field.choices)
    notes.push("as the trace says.");
  if (session.leftOut.includes(field.key))
    notes.push("too long for a link, so whoever opens this one will be asked for it.");
  const subject = widthOf(field) === LINE_WIDTH ? "" : `${field.label}: `;
  return notes.filter(Boolean).map((note) => html("p", { class: "hint reading" }, subject + note));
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
    this.legend = html("p", { class: "hint example-key" }, "Italics: the example's values");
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
    this.legend.hidden = !this.element.querySelector(".example");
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
      const error = own.find(({ level }) => level === "error");
      input.ariaInvalid = error && !error.place?.isGroup ? "true" : null;
      input.setAttribute("aria-describedby", below.id);
      if (error) input.closest("details")?.setAttribute("open", "");
      return [...notesOn(field), ...own.map(remarkByField)];
    });
    patchChildren(below, shown);
  }

  build() {
    const focused = document.activeElement?.id;
    const opened = [...this.element.querySelectorAll("details[open]")].map(({ id }) => id);
    const sections = this.spec.sections.filter(
      ({ when, fields }) => (!when || when()) && fields.length,
    );
    this.lines = [];
    this.element.replaceChildren(
      this.legend,
      ...sections.map((section) => this.buildSection(section, opened)),
    );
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
    const add = rowButton(`Add a ${noun}`, () => addRow(this.spec, section), { id: at });
    add.disabled = fields.length >= MOST_ROWS;
    const built = fields.map((row, i) =>
      html(
        "div",
        { class: "row", role: "group", "aria-label": `${noun} ${i + 1}` },
        ...this.buildLines(row),
        rowButton("Remove", () => removeRow(this.spec, section, i), {
          class: "link",
          "aria-label": `Remove ${noun} ${i + 1}`,
        }),
      ),
    );
    return [...built, add];
  }
}
