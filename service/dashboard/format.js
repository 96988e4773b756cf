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
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count */
export const bytes = (count) =>
  count >= 2 ** 30 ? `${number(count / 2 ** 30)} GiB` : `${number(count / 2 ** 20)} MiB`;

/** @type {{name: string, ms: number}[]} */
const TIME_UNITS = [
  { name: "days", ms: 86400000 },
  { name: "h", ms: 3600000 },
  { name: "min", ms: 60000 },
  { name: "s", ms: 1000 },
];

/** @param {number} ms */
export const timeUnit = (ms) =>
  TIME_UNITS.find((unit) => ms >= 2 * unit.ms) ?? { name: "ms", ms: 1 };

/** @param {number} ms */
export const duration = (ms, unit = timeUnit(ms)) => `${number(ms / unit.ms)} ${unit.name}`;

/** @param {string} text @param {number} length */
export const clip = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Math.max takes its values as arguments, of which there cannot be many.
 * @param {number[]} values */
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
