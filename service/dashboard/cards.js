// What an answer is made of.
import { html, svg } from "./dom.js";

/** @param {[label: string, value: string, note?: string][]} entries */
export function figures(...entries) {
  return html(
    "dl",
    { class: "card figures" },
    ...entries.map(([label, value, note]) =>
      html(
        "div",
        {},
        html("dt", {}, label),
        html("dd", {}, value, note && html("small", {}, note)),
      ),
    ),
  );
}

/** @param {{warnings: {message: string}[]}[]} plans */
export function warnings(...plans) {
  const messages = new Set(plans.flatMap((plan) => plan.warnings.map(({ message }) => message)));
  return [...messages].map((message) => html("p", { class: "warning" }, message));
}

/** @param {[className: string, label: string][]} entries */
export function legend(...entries) {
  return html(
    "div",
    { class: "legend" },
    ...entries.map(([name, label]) => html("span", { class: name }, label)),
  );
}

/** @typedef {{height: number, marks: SVGElement[]}} Picture */

/** Drawn at the width that it gets, so that its text keeps its size on a phone.
 * @param {{title: string, note?: string, key?: Node, half?: boolean}} labels
 * @param {(width: number) => Picture} paint */
export function chart({ title, note, key, half }, paint) {
  const canvas = svg("svg", { role: "img", "aria-label": title, width: "100%" });
  const holder = html("div", {}, canvas);
  let paintedWidth = 0;
  const repaint = () => {
    if (!holder.isConnected) removeEventListener("resize", repaint);
    if (!holder.isConnected || holder.clientWidth === paintedWidth) return;
    paintedWidth = holder.clientWidth;
    const { height, marks } = paint(paintedWidth);
    canvas.setAttribute("height", String(height));
    canvas.replaceChildren(...marks);
  };
  addEventListener("resize", repaint);
  requestAnimationFrame(repaint);
  return html(
    "figure",
    { class: half ? "card half" : "card" },
    html("figcaption", {}, html("h3", {}, title), note && html("p", {}, note)),
    holder,
    key,
  );
}
