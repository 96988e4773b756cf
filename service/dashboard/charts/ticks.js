// Where an axis has its ticks, and what they say.
import { DAY, HOUR, MINUTE, SECOND, duration, short } from "../base/format.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {number} max
 * @property {number} [min]
 * @property {boolean} [whole] Ticks only at whole numbers.
 * @property {boolean} [time] Its values are in ms, and its ticks read such as `1 h 30 min`.
 * @property {[at: number, label: string][]} [ticks]
 * @property {string[]} [bands] Names for equal bands from the top, in place of ticks.
 * @property {boolean} [downward]
 */

const CLOCK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  DAY,
].sort((a, b) => a - b);

/** 1, 2 or 5 times a power of ten.
 * @param {number} least */
function decimalStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/** @param {number} leastMs */
function timeStep(leastMs) {
  if (leastMs < SECOND) return decimalStep(leastMs);
  return CLOCK_STEPS.find((step) => step >= leastMs) ?? DAY * decimalStep(leastMs / DAY);
}

/** @param {Axis} axis @param {number} most @returns {[number, string][]} */
export function ticksOf({ min = 0, max, whole, time, ticks, bands }, most) {
  const given = bands?.map((name, i) => /** @type {[number, string]} */ ([i + 0.5, name])) ?? ticks;
  if (given) {
    const every = Math.ceil(given.length / (bands ? 3.4 * most : 2 * most));
    return given.filter((_, i) => i % every === 0);
  }
  const least = (max - min || 1) / most;
  const step = time ? timeStep(least) : Math.max(decimalStep(least), whole ? 1 : 0);
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, i) => {
    const at = (first + i) * step;
    return [at, time && at ? duration(at) : short(at)];
  });
}
