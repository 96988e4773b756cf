// One field of a form: its label and its control, kept in step with the plan.
import { button, html } from "../base/dom.js";
import { number } from "../base/format.js";
import { isDocument } from "../input/values.js";
import { plan } from "../plan/store.js";
import { offerUndo } from "./notice.js";

/** @typedef {import("../input/fields.js").Field} Field */

const COLUMN_KINDS = ["counts", "numbers", "times", "names", "samples", "lines"];
// A browser takes seconds to lay out a text area of some megabytes.
const LONGEST_SHOWN = 100000;
// To lose more characters than this at one stroke may be a slip.
const MOST_LOST_QUIETLY = 200;

/** A one-line control would run the lines of a pasted column together.
 * @param {Field} field */
const takesLines = ({ kind }) => COLUMN_KINDS.includes(kind) || isDocument(kind);

/** How many sixths of a line it takes.
 * @param {Field} field */
export function widthOf(field) {
  if (field.size === "wide" || field.kind === "flag" || takesLines(field)) return 6;
  return field.size === "narrow" ? 2 : 3;
}

/** @param {Field} field */
function elementFor(field) {
  const common = { id: field.at, "data-key": field.key };
  if (field.choices) return html("select", common);
  if (field.kind === "flag") return html("input", { ...common, type: "checkbox" });
  const typed = { ...common, spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  return takesLines(field) ? html("textarea", typed) : html("input", { ...typed, type: "text" });
}

export class Control {
  /** @param {Field} field */
  constructor(field) {
    this.field = field;
    this.input = elementFor(field);
    this.input.addEventListener(field.choices ? "change" : "input", () => this.store(this.text()));
    this.input.addEventListener("beforeinput", (event) => {
      // The box looks empty then, so a key would replace all that it holds.
      const isPaste = /** @type {InputEvent} */ (event).inputType === "insertFromPaste";
      if (this.isTooLongToShow() && !isPaste) event.preventDefault();
    });
    this.clear = button("Clear", () => this.store(""), {
      class: "link",
      "aria-label": `Clear ${field.label}`,
    });
    this.element = html(
      "div",
      { class: `field ${field.kind === "flag" ? "flag" : ""} width-${widthOf(field)}` },
      html("label", { for: field.at }, field.label),
      isDocument(field.kind) && this.clear,
      this.input,
    );
  }

  text() {
    const { input } = this;
    if (input instanceof HTMLInputElement && input.type === "checkbox")
      return input.checked ? "true" : "";
    return input.value;
  }

  /** @param {string} text */
  store(text) {
    const lost = plan.get(this.field.key).length - text.length;
    const emptied = text.trim() ? [] : (this.field.clears ?? []);
    plan.edit({ ...Object.fromEntries(emptied.map((key) => [key, ""])), [this.field.key]: text });
    if (lost > MOST_LOST_QUIETLY)
      offerUndo(`“${this.field.label}” was ${text.trim() ? "replaced or cut" : "cleared"}.`);
  }

  isTooLongToShow() {
    return isDocument(this.field.kind) && plan.get(this.field.key).length > LONGEST_SHOWN;
  }

  /** Options are only added, since taking them out would close a list that is open.
   * @param {HTMLSelectElement} select @param {NonNullable<Field["choices"]>} choices */
  offer(select, choices) {
    const offered = new Set([...select.options].map(({ value }) => value));
    for (const choice of [...choices, plan.get(this.field.key)]) {
      const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
      if (!offered.has(value)) select.append(html("option", { value }, label));
      offered.add(value);
    }
  }

  /** @param {Field} field the same input, whose choices may have grown */
  refresh({ key, choices, placeholder: given = "" }) {
    const { input } = this;
    const text = plan.get(key);
    const shown = this.isTooLongToShow() ? "" : text;
    const placeholder = typeof given === "string" ? given : given();
    input.classList.toggle("example", plan.isExample(key) && !choices);
    this.clear.hidden = !plan.has(key);
    if (input instanceof HTMLSelectElement) this.offer(input, choices ?? []);
    else
      input.placeholder =
        shown === text ? placeholder : `${number(text.length)} characters. Paste to replace them.`;
    if (input instanceof HTMLTextAreaElement) {
      const lines = (text || placeholder).split("\n", 4).length;
      input.rows = Math.max(lines, text.length > 36 ? 2 : 1);
    }
    if (input instanceof HTMLInputElement && input.type === "checkbox")
      input.checked = text === "true";
    else if (input.value !== shown) input.value = shown;
  }
}
