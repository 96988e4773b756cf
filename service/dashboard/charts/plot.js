// Axes and marks.
import { svg } from "../base/dom.js";
import { clip, largest } from "../base/format.js";
import { ticksOf } from "./ticks.js";

/** @typedef {import("./ticks.js").Axis} Axis */

const LETTER_WIDTH = 6.6;

/** @param {number} x @param {number} y @param {string} content @param {import("../base/dom.js").Attributes} more */
export function text(x, y, content, more = {}) {
  return svg("text", { x, y, "dominant-baseline": "middle", ...more }, content);
}

/** A frame with two axes. Its methods take values, and not pixels. */
export class Plot {
  /** @param {number} width @param {number} height @param {Axis} across @param {Axis} up */
  constructor(width, height, across, up) {
    const upTicks = ticksOf(up, (height - 46) / 42).map(([at, label]) => ({
      at,
      label: clip(label, Math.floor(width / 15)),
    }));
    const left =
      (up.title ? 30 : 8) + LETTER_WIDTH * largest(upTicks.map(({ label }) => label.length));
    const [right, top, bottom] = [width - 14, 10, height - 36];
    const { min = 0 } = across;
    this.height = height;
    this.left = left;
    this.right = right;
    this.x = (/** @type {number} */ value) =>
      left + ((value - min) / (across.max - min || 1)) * (right - left);
    this.y = (/** @type {number} */ value) => {
      const pixels = (value / (up.max || 1)) * (bottom - top);
      return up.downward || up.bands ? top + pixels : bottom - pixels;
    };
    const middle = { "text-anchor": "middle" };
    this.marks = [
      text((left + right) / 2, height - 7, across.title, middle),
      text(0, 0, up.title, {
        ...middle,
        transform: `translate(7 ${(top + bottom) / 2}) rotate(-90)`,
      }),
      svg("line", { x1: left, x2: right, y1: bottom, y2: bottom }),
    ];
    for (const [at, label] of ticksOf(across, (right - left) / (across.time ? 84 : 70))) {
      const x = this.x(at);
      const labelX = Math.min(x, width - (LETTER_WIDTH * label.length) / 2);
      this.marks.push(
        svg("line", { x1: x, x2: x, y1: up.bands ? top : bottom, y2: bottom + 4 }),
        text(labelX, bottom + 13, label, middle),
      );
    }
    for (const { at, label } of upTicks) {
      const y = this.y(at);
      this.marks.push(text(left - 6, y, label, { "text-anchor": "end" }));
      if (!up.bands) this.marks.push(svg("line", { x1: left, x2: right, y1: y, y2: y }));
    }
  }

  /** @param {number[]} across from and to @param {number[]} up @param {string} className @param {string} title */
  box(across, up, className, title, opacity = 1) {
    const [x1, x2] = across.map(this.x);
    const [y1, y2] = up.map(this.y);
    const place = { x: x1, y: Math.min(y1, y2), width: x2 - x1, height: Math.abs(y2 - y1) };
    this.marks.push(
      svg(
        "rect",
        { ...place, class: className, "fill-opacity": opacity },
        title && svg("title", {}, title),
      ),
    );
  }

  /** @param {number[]} across @param {number[]} up @param {string} className */
  line(across, up, className) {
    const [x1, x2] = across.map(this.x);
    const [y1, y2] = up.map(this.y);
    this.marks.push(svg("line", { x1, x2, y1, y2, class: className }));
  }

  /** @param {number[][]} points @param {string} className */
  curve(points, className) {
    const pixels = points.map(([across, up]) => `${this.x(across)},${this.y(up)}`);
    this.marks.push(svg("polyline", { points: pixels.join(" "), class: className }));
  }

  /** @param {number[]} point @param {string} className @param {string} title */
  dot([across, up], className, title, radius = 3.5) {
    const place = { cx: this.x(across), cy: this.y(up), r: radius };
    this.marks.push(svg("circle", { ...place, class: className }, svg("title", {}, title)));
  }

  /** Beside a point, on the side that has room.
   * @param {number} across @param {number} up @param {string} content */
  label(across, up, content) {
    const fits = this.x(across) + 8 + LETTER_WIDTH * content.length < this.right + 14;
    this.marks.push(
      text(this.x(across) + (fits ? 6 : -6), this.y(up), content, {
        class: "strong",
        "text-anchor": fits ? "start" : "end",
      }),
    );
  }
}

/** One lane for each worker or core, numbered from the top.
 * @param {string} title @param {number} count @returns {Axis} */
export function laneAxis(title, count) {
  const bands = count > 80 ? undefined : Array.from({ length: count }, (_, lane) => String(lane));
  return { title, max: count, whole: true, downward: true, bands };
}

/** Cuts 0 .. count into at most `most` runs of nearly one length.
 * @param {number} count @param {number} most @returns {[first: number, end: number][]} */
export function bins(count, most) {
  const length = Math.min(count, Math.floor(most));
  return Array.from({ length }, (_, i) => [
    Math.floor((i * count) / length),
    Math.floor(((i + 1) * count) / length),
  ]);
}

/** @param {string} noun @param {number[]} bin */
export function binName(noun, [first, end]) {
  return end - first === 1 ? `${noun} ${first}` : `${noun}s ${first} to ${end - 1}`;
}
