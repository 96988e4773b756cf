// Named bars, each with its value beside it.
import { largest } from "../base/format.js";
import { Plot } from "./plot.js";

/** @param {number} width @param {{title: string, time?: boolean, whole?: boolean, names?: string}} axis `names` says what the bars are
 * @param {{name: string, value: number, label: string}[]} bars */
export function barList(width, axis, bars) {
  const max = largest(bars.map(({ value }) => value)) * (1 + 190 / width);
  const plot = new Plot(
    width,
    46 + 24 * bars.length,
    { ...axis, max },
    { title: axis.names ?? "", max: bars.length, bands: bars.map(({ name }) => name) },
  );
  bars.forEach(({ name, value, label }, i) => {
    plot.box([0, value], [i + 0.15, i + 0.85], "series-0", `${name}: ${label}`);
    plot.label(value, i + 0.5, label);
  });
  return plot;
}
