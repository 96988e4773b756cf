// A chart's card. The chart is drawn at the width that it gets, so that its text keeps its size on
// a phone.
import { html, svg } from "../base/dom.js";
import { patchChildren } from "../base/patch.js";

/** @typedef {(width: number) => {height: number, marks: SVGElement[]}} Paint */

class Chart extends HTMLElement {
  /** @type {Paint | undefined} */
  paint;
  paintedWidth = 0;
  onResize = () => this.clientWidth !== this.paintedWidth && this.repaint();

  connectedCallback() {
    addEventListener("resize", this.onResize);
    this.repaint();
  }

  disconnectedCallback() {
    removeEventListener("resize", this.onResize);
  }

  /** For patch.js.
   * @param {Chart} fresh */
  updateFrom(fresh) {
    this.paint = fresh.paint;
    this.repaint();
  }

  repaint() {
    this.paintedWidth = this.clientWidth;
    if (!this.paint || !this.paintedWidth) return;
    const { height, marks } = this.paint(this.paintedWidth);
    patchChildren(this, [svg("svg", { width: "100%", height }, ...marks)]);
  }
}
customElements.define("fedplan-chart", Chart);

/** @param {[className: string, label: string][]} entries */
export function legend(...entries) {
  const keys = entries.map(([name, label]) => html("span", { class: name }, label));
  return html("div", { class: "legend" }, ...keys);
}

/** @param {{title: string, note?: string, key?: Node, half?: boolean}} labels @param {Paint} paint */
export function chart({ title, note, key, half }, paint) {
  const canvas = new Chart();
  canvas.paint = paint;
  canvas.role = "img";
  canvas.ariaLabel = title;
  return html(
    "figure",
    { class: half ? "card half" : "card" },
    html("figcaption", {}, html("h3", {}, title), note && html("p", {}, note)),
    canvas,
    key,
  );
}
