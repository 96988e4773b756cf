// The parts of an answer that are not charts.
import { askText, inFormat } from "../base/api.js";
import { button, copyButton, html } from "../base/dom.js";
import { goTo } from "../plan/session.js";

/** @typedef {[label: string, value: string, note?: string]} Figure */
/** @typedef {import("../base/dom.js").Child} Child */

/** @param {Figure[]} entries */
export function figures(entries) {
  const items = entries.map(([label, value, note]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value, note && html("small", {}, note))),
  );
  return html("dl", { class: "figures" }, ...items);
}

/** @param {string} title @param {Child[]} content */
export function card(title, ...content) {
  return html("div", { class: "card" }, html("h3", {}, title), ...content);
}

/** @param {string} text */
export const hint = (text) => html("p", { class: "hint" }, text);

/** Text to paste into a shell, with its button.
 * @param {{title: string, id: string, label: string, note: string}} about @param {string} text */
export function commandCard({ title, id, label, note }, text) {
  const shown = html("pre", { id, tabindex: 0 }, text);
  const copy = copyButton(label, () => shown);
  return card(title, shown, html("div", { class: "actions" }, copy, hint(note)));
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, cell))));
  const whole = html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
  return html("div", { class: "scrolls", tabindex: 0 }, whole);
}

/** @typedef {[subject: string, text: string, from?: import("../input/fields.js").FormSpec]} Source */

/** What an answer took from the other views.
 * @param {Source[]} sources */
export function sourcesCard(sources) {
  const items = sources.flatMap(([subject, text, from]) => [
    html("dt", {}, subject),
    html(
      "dd",
      {},
      from ? `${text}, from ` : text,
      from && button(from.title, () => goTo(from.name), { class: "link" }),
    ),
  ]);
  return html("dl", { class: "card sources", "aria-label": "What this answer took" }, ...items);
}

/** @param {string} file @param {import("../base/api.js").Call} call
 * @returns {import("./panel.js").Download} */
export function csvDownload(file, call, label = "Download the table") {
  return { label, file, text: () => askText(inFormat(call, "csv")) };
}
