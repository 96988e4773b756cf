// The unit that a column's heading names, as in `Delay (s)`, `delay_s` or `time in minutes`.
import { DAY, HOUR, MINUTE, SECOND, clip } from "../base/format.js";

/** @typedef {{name: string, factor: number, spelling: RegExp}} Unit `factor` leads to ms, or to 1. */

/** @type {Unit[]} */
const TIME_UNITS = [
  { name: "days", factor: DAY, spelling: /^(d|days?)$/ },
  { name: "hours", factor: HOUR, spelling: /^(h|hrs?|hours?)$/ },
  { name: "minutes", factor: MINUTE, spelling: /^(m|mins?|minutes?)$/ },
  { name: "seconds", factor: SECOND, spelling: /^(s|secs?|seconds?)$/ },
  { name: "ms", factor: 1, spelling: /^(ms|msecs?|millis|milliseconds?)$/ },
  { name: "microseconds", factor: 1e-3, spelling: /^([uµμ]s|[uµμ]secs?|micros|microseconds?)$/ },
  { name: "nanoseconds", factor: 1e-6, spelling: /^(ns|nsecs?|nanos|nanoseconds?)$/ },
];

/** @type {Unit} */
const PERCENT = { name: "percent", factor: 0.01, spelling: /%|percent|pct/i };

/** @param {string} word */
export const timeUnitNamed = (word) =>
  TIME_UNITS.find(({ spelling }) => spelling.test(word.toLowerCase()));

/** @param {string} text */
const wordsIn = (text) =>
  text.replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, " ").match(/[\p{L}']+/gu) ?? [];

/** A unit counts first in brackets, and then in the last place. Elsewhere `min` may be the least, and
 * after `per` a unit is not the column's.
 * @param {string} heading */
export function timeUnitIn(heading) {
  const bracketed = [...heading.matchAll(/[([](.*?)[)\]]/g)].flatMap((found) => wordsIn(found[1]));
  const words = wordsIn(heading.replace(/[([].*?[)\]]|\bper\b.*/gi, ""));
  const elsewhere = words.filter((word) => word.length > 1 && word.toLowerCase() !== "min");
  // The D of `Device D` is no unit.
  const last = / [A-Z]$/.test(heading) ? [] : words.slice(-1);
  return [...bracketed, ...last, ...elsewhere].map(timeUnitNamed).find(Boolean);
}

/** @param {number} value @param {number} factor */
const scaled = (value, factor) => Number((value * factor).toPrecision(15));

/** @param {import("./numbers.js").Value} value such as "40%", which becomes 0.4 */
export function withoutPercent(value) {
  const isPercent = typeof value === "string" && value.endsWith("%");
  return isPercent ? scaled(parseFloat(value), PERCENT.factor) : value;
}

/** Brings a column's bare numbers from the unit of its heading to the API's.
 * @param {import("./numbers.js").Numbers} numbers @param {string} heading or ""
 * @param {import("./numbers.js").Rules} rules @returns {import("./numbers.js").Numbers} */
export function underHeading({ values, note }, heading, { time, percent }) {
  if (!heading) return { values, note };
  const unit = time ? timeUnitIn(heading) : percent && PERCENT.spelling.test(heading) && PERCENT;
  const name = `"${clip(heading, 24)}"`;
  const unnamed = time
    ? `${name} names no unit, so a bare number is in ms.`
    : `${name} was taken for a heading.`;
  return {
    values: values.map((value) =>
      unit && typeof value === "number" ? scaled(value, unit.factor) : value,
    ),
    note: `${note} ${unit ? `${name} is in ${unit.name}.` : unnamed}`.trim(),
  };
}
