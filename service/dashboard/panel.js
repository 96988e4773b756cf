// One view on the page: asks when an input changes, and draws the newest reply.
import { Refusal, asCurl, askText } from "./api.js";
import { button, copyButton, html, part, saveFile } from "./dom.js";
import { Form } from "./form.js";
import { linkWith, saveState } from "./state.js";

/**
 * @typedef {object} View
 * @property {string} title
 * @property {string} question
 * @property {import("./state.js").Inputs} inputs
 * @property {import("./fields.js").Section[]} sections
 * @property {() => import("./api.js").Call} call The one that "copy as curl" gives.
 * @property {(signal: AbortSignal) => Promise<Node[]>} draw
 * @property {() => Promise<string>} [table] By default, the call's CSV.
 * @property {(pointer: string) => string} [fieldFor] Where a pointer is no field's own.
 * @property {Record<string, string>} [borrows] The views that give parts of its request.
 * @property {(text: string) => string} [dropInto] The field for a dropped file.
 * @property {number} [refreshMs]
 */

const TYPING_PAUSE_MS = 120;

export class Panel {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.asking = new AbortController();
    this.timer = 0;
    this.form = new Form(view.sections, view.inputs, () => this.updateIn(TYPING_PAUSE_MS));
    this.error = html("p", { class: "error card", role: "alert", hidden: "" });
    this.drawing = html("div", { class: "drawing" });
    const command = html("pre", { hidden: "", tabindex: 0, id: "command" });
    const actions = html(
      "div",
      { class: "actions" },
      copyButton("Copy as curl", command, () => asCurl(view.call())),
      button("Download the table", () => this.download().catch((error) => this.fail(error))),
    );
    this.answer = html(
      "section",
      { class: "answer", "aria-label": "Answer" },
      html("progress", { "aria-label": "Planning" }),
      this.error,
      this.drawing,
      actions,
      command,
    );
    part("main").replaceChildren(html("h2", {}, view.question), this.form.element, this.answer);
    this.updateIn(0);
  }

  stop() {
    clearTimeout(this.timer);
    this.asking.abort();
  }

  /** @param {number} delayMs */
  updateIn(delayMs, showsProgress = true) {
    this.stop();
    const { signal } = (this.asking = new AbortController());
    this.answer.ariaBusy = String(showsProgress);
    this.timer = setTimeout(() => this.update(signal), delayMs);
  }

  /** @param {AbortSignal} signal set as soon as newer input exists */
  async update(signal) {
    saveState();
    const drawn = await this.view.draw(signal).catch((/** @type {Error} */ error) => error);
    if (signal.aborted) return;
    this.answer.ariaBusy = "false";
    this.form.refresh();
    this.form.clearError();
    this.error.hidden = true;
    this.drawing.classList.toggle("outdated", drawn instanceof Error);
    if (drawn instanceof Error) this.fail(drawn);
    else this.show(drawn);
    if (this.view.refreshMs) this.updateIn(this.view.refreshMs, false);
  }

  /** @param {Node[]} drawn */
  show(drawn) {
    const focused = this.drawing.contains(document.activeElement) && document.activeElement?.id;
    // Charts get their height in the next frame, and until then the page must not shrink and scroll.
    this.answer.style.minHeight = `${this.answer.offsetHeight}px`;
    this.drawing.replaceChildren(...drawn);
    requestAnimationFrame(() => (this.answer.style.minHeight = ""));
    if (focused) document.getElementById(focused)?.focus();
  }

  /** @param {Error} error */
  fail(error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 401) part("#access").hidden = false;
    if (this.form.showError(this.view.fieldFor?.(error.pointer) ?? error.pointer, error.message))
      return;
    const lender = this.view.borrows?.[error.pointer.split("/")[1]];
    this.error.hidden = false;
    this.error.replaceChildren(
      error.status === 401 ? "Enter the server's token above." : `${error.message} `,
      lender ? html("a", { href: linkWith({ view: lender }) }, `Go to the ${lender} view.`) : "",
    );
  }

  async download() {
    const { path, body } = this.view.call();
    const table = await (this.view.table?.() ?? askText({ path: `${path}?format=csv`, body }));
    saveFile(`${this.view.inputs.view}.csv`, table);
  }

  /** @param {File} file */
  async drop(file) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    // Windows PowerShell redirects output as UTF-16.
    const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
    if (this.view.dropInto) this.form.change(this.view.dropInto(text), text, true);
  }
}
