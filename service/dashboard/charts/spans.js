// Spans of time or work in lanes.

/** @typedef {import("./plot.js").Plot} Plot */

/** @param {number} spans @param {number} lanes */
export function needsBinning(spans, lanes) {
  return spans > 2000 || lanes > 80;
}

/**
 * Past a few thousand spans, each cell shows how full it is.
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
