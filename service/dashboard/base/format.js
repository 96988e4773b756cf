// Numbers as people read them.

const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export const number = (value) => (Math.abs(value) >= 100 ? whole : plain).format(value);

/** @param {number} value */
export const short = (value) => (Math.abs(value) >= 10000 ? compact.format(value) : number(value));

/** @param {number} share */
export const percent = (share) => `${number(Math.round(share * 1000) / 10)}%`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

/** @param {number} count */
export function bytes(count) {
  if (count >= 2 ** 30) return `${number(count / 2 ** 30)} GiB`;
  return count >= 2 ** 20 ? `${number(count / 2 ** 20)} MiB` : `${number(count / 2 ** 10)} KiB`;
}

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60000, 3600000, 86400000];

/** @param {number} count of the smaller unit @param {number} perLarger @param {string[]} names */
function inTwoUnits(count, perLarger, [larger, smaller]) {
  const rest = count % perLarger;
  return `${number(Math.floor(count / perLarger))} ${larger}${rest ? ` ${rest} ${smaller}` : ""}`;
}

/** In at most two units, such as `3 h 20 min`.
 * @param {number} ms */
export function duration(ms) {
  const [seconds, minutes, hours] = [SECOND, MINUTE, HOUR].map((unit) => Math.round(ms / unit));
  if (Math.round(ms) < SECOND) return `${number(ms)} ms`;
  if (seconds < 60) return `${Math.round(ms / 100) / 10} s`;
  if (seconds < 3600) return inTwoUnits(seconds, 60, ["min", "s"]);
  if (minutes < 48 * 60) return inTwoUnits(minutes, 60, ["h", "min"]);
  return inTwoUnits(hours, 24, ["d", "h"]);
}

/** @typedef {{p05: number, p50: number, p95: number}} Spread */

/** Empty if its ends read the same.
 * @param {Spread} spread */
export function band({ p05, p95 }) {
  const [from, to] = [duration(p05), duration(p95)];
  return from === to ? "" : `${from} to ${to}`;
}

/** @param {string} text @param {number} length */
export const clip = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Math.max takes its values as arguments, of which there cannot be many.
 * @param {number[]} values */
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

/** @param {number[]} values */
export const smallest = (values) =>
  values.reduce((least, value) => Math.min(least, value), Infinity);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
