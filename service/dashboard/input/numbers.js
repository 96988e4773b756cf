// Numbers as people type and paste them.
//
// A comma may stand between numbers, mark thousands or mark decimals, and a point or a space may
// mark thousands too. So the text is read in each notation. If one reading holds, it is used and
// named. If several do, the user is asked which was meant. Units are passed on for the server to read.
import { clip, counted } from "../base/format.js";
import { Refusal } from "../base/refusal.js";

/**
 * @typedef {object} Rules
 * @property {boolean} [whole]
 * @property {boolean} [units]
 * @property {boolean} [time] A heading may name the unit, and `1 min 30 s` may be one value.
 * @property {boolean} [percent] `%` is the one unit.
 * @property {boolean} [fromSheet] The numbers stand in cells, so a spreadsheet may have written them.
 * @property {boolean} [isColumn] It has a heading, so each line is likely to hold one number.
 *
 * @typedef {number | string} Value A string is a number with its unit.
 * @typedef {{pattern: RegExp, toPlain: (digits: string) => string}} Notation
 * @typedef {{values: Value[], note: string}} Numbers `note` says how marks were read.
 */

const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i;
const UNIT = /^ ?[a-zµ%][a-z\d. ]*$/i;

/** @type {Notation} */
const DECIMAL_POINT = {
  pattern: new RegExp(`^[-+]?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?|${PLAIN.source}`, "i"),
  toPlain: (digits) => digits.replaceAll(",", ""),
};

/** @type {Notation} */
const DECIMAL_COMMA = {
  pattern: /^[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?(e[-+]?\d+)?/i,
  toPlain: (digits) => digits.replaceAll(".", "").replace(",", "."),
};

/** Drops the marks that can only group digits: apostrophes, and the spaces that do not break.
 * @param {string} text */
export function tidy(text) {
  return text
    .replace(/(?<=\d)['’\u00a0\u202f\u2009](?=\d{3}(?!\d))/g, "")
    .replace(/[\u200b\ufeff]/g, "")
    .replaceAll("\u2212", "-")
    .replace(/\r\n?/g, "\n")
    .replace(/[^\S\n\t]+/g, " ")
    .trim();
}

/** @param {string} word @param {Notation} notation @param {Rules} rules
 * @returns {Value | undefined} */
function readWord(word, { pattern, toPlain }, { whole, units, percent }) {
  const digits = pattern.exec(word)?.[0] ?? "";
  const [value, unit] = [Number(toPlain(digits)), word.slice(digits.length)];
  if (!digits || !isFinite(value)) return undefined;
  if (percent && unit.trim() === "%") return `${value}%`;
  if (unit) return units && UNIT.test(unit) ? `${value}${unit}` : undefined;
  return whole && !Number.isInteger(value) ? undefined : value;
}

/** @param {string[]} words @param {Notation} notation @param {Rules} rules */
function readWords(words, notation, rules) {
  const values = words.map((word) => readWord(word, notation, rules));
  return values.includes(undefined) ? undefined : /** @type {Value[]} */ (values);
}

/** Whether words that can be read with decimal points may yet have been meant the other way.
 * @param {string[]} words @param {Rules} rules */
function mayHaveDecimalCommas(words, { whole, fromSheet }) {
  if (words.some((word) => word.includes(",")))
    return !whole && words.every((word) => word.includes(","));
  const hasBareNumber = words.some((word) => !word.includes("."));
  // A German spreadsheet writes 845 beside 1.234.
  if (fromSheet && hasBareNumber) return true;
  // A program that writes 1.250 for a decimal also writes 420.000, and never a bare 420.
  const lacksDecimals = hasBareNumber || words.length === 1;
  return Boolean(whole) || (lacksDecimals && words.some((word) => /\.\d\d0(?!\d)/.test(word)));
}

/** The readings in which each word is one number.
 * @param {string[]} words @param {Rules} rules @returns {Numbers[]} */
export function readingsOf(words, rules) {
  const hasComma = words.some((word) => word.includes(","));
  const withPoints = readWords(words, DECIMAL_POINT, rules);
  const withCommas = readWords(words, DECIMAL_COMMA, rules);
  const readings = [];
  if (withPoints)
    readings.push({ values: withPoints, note: hasComma ? "Commas mark thousands." : "" });
  if (withCommas && (!withPoints || mayHaveDecimalCommas(words, rules))) {
    const note = hasComma ? "Commas mark decimals." : "Points mark thousands.";
    readings.push({ values: withCommas, note });
  }
  return readings;
}

/** A spelling that gets no question: 1.234 as 1.2340, and `1 min 30 s` as one word.
 * @param {Value} value */
function spelledClearly(value) {
  return String(value)
    .replace(/(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)/, "$&0")
    .replaceAll(" ", "");
}

/** The one reading, or else a question.
 * @param {Numbers[]} readings at least one @param {string} [heading] stays above each answer */
export function onlyReading(readings, heading) {
  const distinct = readings.filter(
    ({ values }, i) => readings.findIndex((other) => `${other.values}` === `${values}`) === i,
  );
  if (distinct.length === 1) return distinct[0];
  throw new Refusal("can be read in more than one way. Which did you mean?", {
    readings: distinct.map(({ values }) => ({
      label: `${counted(values.length, "number")}: ${clip(values.slice(0, 9).join(" and "), 32)}`,
      text: [...(heading ? [heading] : []), ...values.map(spelledClearly)].join("\n"),
    })),
  });
}

/** @param {string[]} words that have no reading together @param {Rules} rules */
export function notNumbers(words, rules) {
  const wrong = words.find((word) => readingsOf([word], rules).length === 0);
  if (wrong === undefined)
    return new Refusal("mixes decimal points and decimal commas: write all numbers one way");
  const wanted = rules.whole ? "a whole number" : "a number";
  const unit = rules.units ? ", with or without a unit" : "";
  return new Refusal(`"${clip(wrong, 40)}" is not ${wanted}${unit}`);
}

/** @param {string} text @param {Rules} rules @returns {Numbers} with one value */
export function readNumber(text, rules) {
  const word = tidy(text).replace(/^\d{1,3}( \d{3})+(?!\d)/, (digits) =>
    digits.replaceAll(" ", ""),
  );
  const readings = readingsOf([word], rules);
  if (readings.length === 0) throw notNumbers([word], rules);
  return onlyReading(readings);
}
