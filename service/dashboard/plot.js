// Axes and marks.
import { svg } from "./dom.js";
import { clip, largest, short } from "./format.js";

/**
 * @typedef {object} Axis
 * @property {string} title With its unit.
 * @property {number} max
 * @property {number} [min]
 * @property {boolean} [whole] Ticks only at whole numbers.
 * @property {[at: number, label: string][]} [ticks]
 * @property {string[]} [bands] Names for equal bands from the top, in place of ticks.
 * @property {boolean} [downward]
 */

const LETTER_WIDTH = 6.6;

/** @param {Axis} axis @param {number} most @returns {[number, string][]} */
function ticksOf({ min = 0, max, whole, ticks, bands }, most) {
  const spaced =
    bands?.map((name, i) => /** @type {[number, string]} */ ([i + 0.5, name])) ?? ticks;
  if (spaced)
    return spaced.filter(
      (_, i) => i % Math.ceil(spaced.length / (bands ? 3.4 * most : 2 * most)) === 0,
    );
  const rough = (max - min || 1) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(
    power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10),
    whole ? 1 : 0,
  );
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, i) => [
    (first + i) * step,
    short((first + i) * step),
  ]);
}

/** @param {number} x @param {number} y @param {string} content @param {import("./dom.js").Attributes} more */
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
    for (const [at, label] of ticksOf(across, (right - left) / 70)) {
      const x = this.x(at);
      this.marks.push(
        svg("line", { x1: x, x2: x, y1: up.bands ? top : bottom, y2: bottom + 4 }),
        text(x, bottom + 13, label, middle),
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

/** Named bars, each with its value beside it.
 * @param {number} width @param {string} title @param {{name: string, value: number, label: string}[]} bars */
export function barList(width, title, bars) {
  const max = largest(bars.map(({ value }) => value)) * (1 + 190 / width);
  const plot = new Plot(
    width,
    46 + 24 * bars.length,
    { title, max },
    { title: "", max: bars.length, bands: bars.map(({ name }) => name) },
  );
  bars.forEach(({ name, value, label }, i) => {
    plot.box([0, value], [i + 0.15, i + 0.85], "series-0", `${name}: ${label}`);
    plot.label(value, i + 0.5, label);
  });
  return plot;
}

/** @param {number} spans @param {number} lanes */
export function needsBinning(spans, lanes) {
  return spans > 2000 || lanes > 80;
}

/**
 * Spans of time or work in lanes. Past a few thousand, each cell shows how full it is.
 * @param {Plot} plot @param {number} lanes @param {number[]} extent
 * @param {{lane: number, from: number, to: number, series: number, title: () => string}[]} spans
 */
export function drawSpans(plot, lanes, [min, max], spans) {
  if (!needsBinning(spans.length, lanes)) {
    for (const { lane, from, to, series, title } of spans)
      plot.box([from, to], [lane + 0.08, lane + 0.92], `seam series-${series}`, title());
    return;
  }
  const [rows, columns] = [Math.min(lanes, 40), 80];
  const [rowLanes, columnWidth] = [Math.ceil(lanes / rows), (max - min || 1) / columns];
  const filled = new Float64Array(rows * columns);
  for (const { lane, from, to } of spans) {
    const [start, end] = [(from - min) / columnWidth, Math.min((to - min) / columnWidth, columns)];
    for (let column = Math.floor(start); column < end; column++) {
      filled[Math.floor(lane / rowLanes) * columns + column] +=
        Math.min(end, column + 1) - Math.max(start, column);
    }
  }
  filled.forEach((amount, cell) => {
    const [top, left] = [
      Math.floor(cell / columns) * rowLanes,
      min + (cell % columns) * columnWidth,
    ];
    const bottom = Math.min(top + rowLanes, lanes);
    if (amount > 0)
      plot.box(
        [left, left + columnWidth],
        [top, bottom],
        "crisp series-0",
        "",
        Math.min(0.15 + amount / (bottom - top), 1),
      );
  });
}
