// A view's inputs, and the place where an error shows.
import { button, html } from "./dom.js";
import { rowsOf } from "./fields.js";
import { fitsInLink } from "./state.js";

/** @typedef {import("./fields.js").Field} Field */
/** @typedef {import("./fields.js").Section} Section */

export class Form {
  /** @param {Section[]} sections @param {import("./state.js").Inputs} inputs @param {() => void} onChange */
  constructor(sections, inputs, onChange) {
    this.sections = sections;
    this.inputs = inputs;
    this.onChange = onChange;
    this.layout = "";
    this.element = html("form", { "aria-label": "Inputs" });
    this.element.addEventListener("submit", (event) => event.preventDefault());
    this.refresh();
  }

  /** Builds the inputs again if other ones now apply. */
  refresh(force = false) {
    const layout = JSON.stringify(this.sections.map((section) => rowsOf(section, this.inputs)));
    if (layout === this.layout && !force) return;
    this.layout = layout;
    const focused = document.activeElement?.id;
    this.element.replaceChildren(...this.sections.flatMap((section) => this.buildSection(section)));
    const refocused = focused ? document.getElementById(focused) : null;
    refocused?.focus();
    if (refocused instanceof HTMLTextAreaElement) refocused.selectionStart = refocused.value.length;
  }

  /** @param {string} pointer @param {string} value */
  change(pointer, value, force = false) {
    this.inputs.set(pointer, value);
    this.refresh(force);
    this.onChange();
  }

  /** @param {Section} section */
  buildSection(section) {
    if (section.when && !section.when(this.inputs)) return [];
    const { title, rows, hint } = section;
    const built = rowsOf(section, this.inputs).map((fields) =>
      fields.map((field) => this.buildField(field)),
    );
    const fieldset = html(
      "fieldset",
      {},
      html("legend", {}, title),
      hint && html("p", { class: "hint" }, hint),
    );
    if (!rows) {
      fieldset.append(...built[0]);
      return [fieldset];
    }
    const add = button(`Add a ${rows.noun}`, () => this.moveRows(section, built.length, 1));
    add.id = rows.at;
    built.forEach((fields, row) => {
      const remove = button("Remove", () => this.moveRows(section, row, -1));
      remove.ariaLabel = `Remove ${rows.noun} ${row + 1}`;
      fieldset.append(
        html(
          "div",
          { class: "row", role: "group", "aria-label": `${rows.noun} ${row + 1}` },
          ...fields,
          remove,
        ),
      );
    });
    fieldset.append(add);
    return [fieldset];
  }

  /** Adds a copy of the last row, or takes one out and closes the gap.
   * @param {Section} section @param {number} first @param {1 | -1} added */
  moveRows(section, first, added) {
    const list = section.rows?.at ?? "";
    const count = rowsOf(section, this.inputs).length + added;
    for (let row = first; row < count; row++) {
      for (const { at } of section.fields) {
        this.inputs.set(`${list}/${row}${at}`, this.inputs.get(`${list}/${row - added}${at}`));
      }
    }
    this.change(list, String(count));
    document.getElementById(list)?.focus();
  }

  /** @param {Field} field */
  buildField({ at, label, kind, choices, size, placeholder }) {
    const control = choices
      ? html(
          "select",
          {},
          ...choices.map((choice) => html("option", { value: choice }, choice || placeholder)),
        )
      : kind === "document" || kind === "numbers"
        ? html("textarea", {
            rows: kind === "document" || this.inputs.get(at).length > 36 ? 2 : 1,
            placeholder,
            spellcheck: "false",
          })
        : html("input", {
            type: kind === "flag" ? "checkbox" : "text",
            placeholder,
            autocomplete: "off",
          });
    const flag = control instanceof HTMLInputElement && kind === "flag" ? control : undefined;
    control.id = at;
    if (flag) flag.checked = this.inputs.get(at) === "true";
    else control.value = this.inputs.get(at);
    const tooLong = html(
      "p",
      { class: "hint" },
      "This is too long for a link, so a shared plan leaves it out.",
    );
    tooLong.hidden = fitsInLink(control.value);
    control.addEventListener(choices ? "change" : "input", () => {
      tooLong.hidden = fitsInLink(control.value);
      this.change(at, flag ? String(flag.checked) : control.value);
    });
    const classes = `field ${size ?? ""} ${flag ? "flag wide" : ""}`;
    return html("div", { class: classes }, html("label", { for: at }, label), control, tooLong);
  }

  clearError() {
    this.element.querySelector(".error")?.remove();
    const control = this.element.querySelector("[aria-invalid]");
    control?.removeAttribute("aria-invalid");
    control?.removeAttribute("aria-describedby");
  }

  /** At the field that the pointer names, lies in or holds. False if there is none.
   * @param {string} pointer @param {string} message */
  showError(pointer, message) {
    const controls = pointer ? [...this.element.querySelectorAll("input, select, textarea")] : [];
    const control =
      controls.find(({ id }) => `${pointer}/`.startsWith(`${id}/`)) ??
      controls.find(({ id }) => id.startsWith(`${pointer}/`));
    if (!control) return false;
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-describedby", "field-error");
    const text = message.replace(`${control.id}: `, `${control.previousSibling?.textContent}: `);
    // After the last field of its line, so that the others do not jump.
    const own = /** @type {HTMLElement} */ (control.parentElement);
    const bottom = own.getBoundingClientRect().bottom;
    const line = [...(own.parentElement?.children ?? [])].filter(
      (each) => each.getBoundingClientRect().top < bottom,
    );
    (line.at(-1) ?? own).after(
      html("p", { class: "error", id: "field-error", role: "alert" }, text),
    );
    return true;
  }
}
