// One view on the page. It asks the server when the plan changes, and shows the newest answer.
// Nothing can be copied or downloaded from an answer that is no longer the plan's.
import { asCurl } from "../base/curl.js";
import { button, copyButton, html, part, saveFile } from "../base/dom.js";
import { patchChildren } from "../base/patch.js";
import { Refusal } from "../base/refusal.js";
import { inputsOf } from "../forms/places.js";
import { askForToken, checkToken, hideTokenBar } from "./access.js";
import { figures } from "./cards.js";
import { exampleCard } from "./example.js";
import { Form } from "./form.js";
import { notify } from "./notice.js";
import { errorRemark, findingRemarks, remarkInAnswer } from "./remarks.js";

/**
 * @typedef {{label: string, file: string, text: () => Promise<string>}} Download
 *
 * @typedef {object} Answer
 * @property {import("./cards.js").Figure[]} figures They stay in sight.
 * @property {import("../base/api.js").Finding[]} findings
 * @property {(Node | false | undefined)[]} cards
 * @property {import("../base/api.js").Call[]} calls For "Copy as curl".
 * @property {Download[]} downloads
 *
 * @typedef {object} View
 * @property {string} question
 * @property {import("../input/fields.js").FormSpec} form
 * @property {(signal: AbortSignal) => Promise<Answer>} answer
 * @property {number} [refreshMs]
 */

export const TYPING_PAUSE_MS = 120;
const PATIENCE_MS = 3000;
const RETRY_MS = 10000;

export class Panel {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.asking = new AbortController();
    this.timer = 0;
    this.form = new Form(view.form);
    this.figures = html("div");
    this.alert = html("div", { role: "alert" });
    this.drawing = html("div", { class: "drawing" });
    this.actions = html("div", { class: "actions" });
    this.command = html("pre", { hidden: "", tabindex: 0, id: "command" });
    const progress = html("progress", { "aria-label": "Planning" });
    this.answer = html(
      "section",
      { class: "answer", "aria-label": "Answer" },
      html("div", { class: "headline card" }, progress, this.alert, this.figures),
      this.drawing,
      this.actions,
      this.command,
    );
    part("main").replaceChildren(html("h2", {}, view.question), this.form.element, this.answer);
    this.updateIn(0);
  }

  stop() {
    clearTimeout(this.timer);
    this.asking.abort();
  }

  /** @param {number} delayMs */
  updateIn(delayMs) {
    this.stop();
    this.answer.ariaBusy = "true";
    this.withholdOutputs();
    this.timer = setTimeout(() => this.update(false), delayMs);
  }

  withholdOutputs() {
    this.command.hidden = true;
    this.command.textContent = "";
    for (const each of this.answer.querySelectorAll(".actions button"))
      each.setAttribute("disabled", "");
  }

  /** @param {boolean} isRefresh the plan is the same, so the user may be reading the answer */
  async update(isRefresh) {
    this.stop();
    const { signal } = (this.asking = new AbortController());
    this.timer = setTimeout(() => this.reportSilence(), PATIENCE_MS);
    const answer = await this.view.answer(signal).catch((/** @type {Error} */ error) => error);
    if (signal.aborted) return;
    this.stop();
    this.answer.ariaBusy = "false";
    if (this.view.refreshMs) this.timer = setTimeout(() => this.update(true), this.view.refreshMs);
    if (answer instanceof Error) this.fail(answer);
    else this.show(answer, isRefresh);
  }

  /** The request goes on, since a large plan can take this long. */
  reportSilence() {
    const message = "fedplan has not answered yet. It may be busy, or out of reach.";
    this.fail(new Refusal(message, { passing: true }));
    if (this.view.refreshMs) this.timer = setTimeout(() => this.update(true), RETRY_MS);
  }

  /** @param {boolean} outdated */
  markOutdated(outdated) {
    for (const each of [this.figures, this.drawing]) {
      each.classList.toggle("outdated", outdated);
      each.inert = outdated;
    }
  }

  /** @param {Error} error */
  fail(error) {
    const refusal =
      error instanceof Refusal ? error : new Refusal("The page could not draw this answer.");
    const shown = refusal.status === 401 ? new Refusal(askForToken()) : refusal;
    if (refusal.status === 422) hideTokenBar();
    else if (!refusal.status && !refusal.passing) checkToken();
    const remark = errorRemark(shown, this.view.form);
    const message = remarkInAnswer(remark, this.view.form);
    if (refusal.passing) message.append(button("Try again", () => this.updateIn(0)));
    patchChildren(this.alert, [message]);
    this.form.refresh([remark]);
    this.markOutdated(true);
    this.withholdOutputs();
    if (refusal !== error) throw error;
  }

  /** @param {Answer} answer @param {boolean} isRefresh */
  show(answer, isRefresh) {
    const { form } = this.view;
    const inputs = inputsOf(answer.calls, form);
    const remarks = findingRemarks(answer.findings, inputs, form);
    const cards = [
      html("div", { id: "remarks" }, ...remarks.map((remark) => remarkInAnswer(remark, form))),
      exampleCard(inputs, form),
      ...answer.cards,
    ].filter((card) => card instanceof Node);
    hideTokenBar();
    this.alert.replaceChildren();
    this.form.refresh(remarks);
    this.markOutdated(false);
    patchChildren(this.figures, [figures(answer.figures)]);
    if (isRefresh) patchChildren(this.drawing, cards);
    else this.replaceDrawing(cards);
    const isOffered =
      this.actions.querySelectorAll(":enabled").length === 1 + answer.downloads.length;
    if (!isOffered) this.actions.replaceChildren(...this.outputsOf(answer));
  }

  /** @param {Node[]} cards */
  replaceDrawing(cards) {
    const focused = this.drawing.contains(document.activeElement) && document.activeElement?.id;
    // Until the new charts have their height, the page must not shrink and scroll.
    this.drawing.style.minHeight = `${this.drawing.offsetHeight}px`;
    this.drawing.replaceChildren(...cards);
    this.drawing.style.minHeight = "";
    if (focused) document.getElementById(focused)?.focus();
  }

  /** @param {Answer} answer */
  outputsOf({ calls, downloads }) {
    const copy = copyButton("Copy as curl", () => {
      this.command.textContent = calls.map(asCurl).join("\n");
      this.command.hidden = false;
      return this.command;
    });
    return [copy, ...downloads.map((each) => button(each.label, () => this.download(each)))];
  }

  /** @param {Download} download */
  async download({ file, text }) {
    try {
      saveFile(file, await text());
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notify(`${file} was not saved. ${errorRemark(error, this.view.form).text}`);
    }
  }
}
