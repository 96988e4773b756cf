// Lists as they are typed, printed by a program or copied from a spreadsheet.
import { clip, counted, number } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { notNumbers, onlyReading, readingsOf } from "./numbers.js";
import { columnsOf, onlyColumn, splitHeading } from "./tables.js";
import { timeUnitNamed, underHeading } from "./units.js";

/** @typedef {import("./numbers.js").Rules} Rules */
/** @typedef {import("./numbers.js").Numbers} Numbers */

const MOST_REPEATS = 100000;
/** Such as `10 x 5000`, with the count and the value as its groups. */
const REPEAT =
  /(?<![^ ])([1-9]\d*) ?[x×*] ?([\d.][\d.,]*(?: 0\d\d)*(?: ?(?!x\b)[a-zµ%]+)?)(?![^ ])/i;

/** @param {string[]} lines @param {RegExp} separator */
function refuseTable(lines, separator) {
  const columns = lines.map((line) => line.trim().split(separator).length);
  if (columns.filter((count) => count > 1).length > 1)
    throw new Refusal(`has ${counted(Math.max(columns[0], 2), "column")}: paste just one`);
}

/** Cuts at all that cannot be part of a number. That leaves spaces, and commas between digits.
 * @param {string[]} lines */
function cellsOf(lines) {
  return lines
    .join("\n")
    .split(/[\n\t;[\]()"]|(?<!\d),|,(?![\d.+-])/)
    .map((cell) => cell.trim())
    .filter(Boolean);
}

/** Writes out each `10 x 5000` of a cell.
 * @param {string} cell */
function withRepeats(cell) {
  const parts = cell.split(REPEAT);
  return parts.flatMap((part, i) => {
    if (i % 3 !== 1) return i % 3 === 0 && part.trim() ? [part.trim()] : [];
    if (Number(part) > MOST_REPEATS)
      throw new Refusal(
        `repeats a number ${number(Number(part))} times, and the limit is ${number(MOST_REPEATS)}`,
      );
    return Array(Number(part)).fill(parts[i + 1]);
  });
}

/** The count comes first, but `5000 x 10` may well be meant the other way round.
 * @param {string[]} cells */
function askWhichRepeats(cells) {
  const [, first, second] =
    (cells.length === 1 && /^(\d+) ?[x×*] ?([1-9]\d*)$/i.exec(cells[0])) || [];
  if (!first || Number(first) <= Number(second) || Number(first) > MOST_REPEATS) return;
  const repeated = (/** @type {string} */ count, /** @type {string} */ value) => ({
    values: Array(Number(count)).fill(Number(value)),
    note: "",
  });
  onlyReading([repeated(second, first), repeated(first, second)]);
}

/** A unit stays with its number, and in a column a whole cell such as `1 h 30 min` is one word.
 * @param {string[]} cells @param {Rules} rules */
function wordsOf(cells, { units }) {
  if (!units) return cells.flatMap((cell) => cell.split(/ (?!%)/));
  const separator = cells.length > 1 ? /(?<=\d) (?![a-zµ%])/i : / (?![a-zµ%])/i;
  return cells.flatMap((cell) => cell.split(separator));
}

/** In one line, `1 min 30 s` may be one time or two. This is the reading in which a whole number
 * of a unit takes in the smaller unit after it.
 * @param {string[]} words @param {Rules} rules */
function withJoinedTimes(words, rules) {
  const unitMs = (word = "") =>
    timeUnitNamed(/^[\d.]+ ?(\p{L}+)$/u.exec(word)?.[1] ?? "")?.factor ?? NaN;
  const joined = words.map((word, i) => {
    const goesOn = !word.includes(".") && unitMs(word) > unitMs(words[i + 1]);
    return word + (goesOn ? " " : "\n");
  });
  const times = joined.join("").trim().split("\n");
  return times.length < words.length ? readingsOf(times, rules).slice(0, 1) : [];
}

/** The 000 of `12 000` or `12,000` is hardly a number of its own.
 * @param {string[]} words */
const hasLeadingZero = (words) => words.some((word) => /^0\d/.test(word));

/** @param {string[]} cells @param {string[]} words @param {Rules} rules @returns {Numbers[]} */
function withSpacedThousands(cells, words, rules) {
  const joined = cells.map((cell) =>
    cell.replace(/^\d{1,3}( \d{3})+(?!\d)/, (digits) => digits.replaceAll(" ", "")),
  );
  const likely = cells.length > 1 || hasLeadingZero(words);
  if (!likely || joined.every((cell, i) => cell === cells[i])) return [];
  return readingsOf(joined, rules).map(({ values }) => ({
    values,
    note: "Spaces mark thousands.",
  }));
}

/** @param {string[]} lines @param {Rules} rules @returns {Numbers[]} at least one */
function readingsOfLines(lines, rules) {
  refuseTable(lines, /[\t;](?!$)/);
  const typedCells = cellsOf(lines);
  if (rules.whole) askWhichRepeats(typedCells);
  const cells = typedCells.flatMap(withRepeats);
  const words = wordsOf(cells, rules);
  const pieces = words.flatMap((word) => word.split(","));
  const spaced = withSpacedThousands(cells, words, rules);
  const uncut = spaced.length && hasLeadingZero(words) ? [] : readingsOf(words, rules);
  const joined = rules.time && cells.length === 1 ? withJoinedTimes(words, rules) : [];
  const readings = [...spaced, ...joined, ...uncut];
  // In `5,923 6,742` something else already stands between the numbers, so the commas do not.
  const marksThousands = words.length > 1 && uncut[0]?.note === "Commas mark thousands.";
  const isSettled = marksThousands || (rules.isColumn && readings.length > 0);
  if (pieces.length > words.length && !isSettled && !hasLeadingZero(pieces)) {
    // A long list that was wrapped ends its lines with commas, and a table does not.
    const unwrapped = lines.filter((line) => !/[,\]] ?$/.test(line));
    if (readings.length === 0) refuseTable(unwrapped, /,(?=\d)/);
    readings.push(...readingsOf(pieces, rules).slice(0, 1));
  }
  if (readings.length === 0) throw notNumbers(hasLeadingZero(pieces) ? words : pieces, rules);
  return readings;
}

/** @param {string} text @param {Rules} rules @returns {Numbers} */
export function readList(text, rules) {
  const whole = splitHeading(text);
  const table = columnsOf(whole);
  const { heading, lines, fromCsv } = table.length ? onlyColumn(table, rules) : whole;
  // A list that a program printed has commas or spaces between its numbers, or brackets around them.
  const fromSheet =
    !fromCsv && !/[[(]/.test(lines[0]) && (lines.length > 1 || /[\t;]/.test(lines[0]));
  const isColumn = table.length > 0 || (heading !== "" && lines.length > 1);
  const reading = onlyReading(readingsOfLines(lines, { ...rules, fromSheet, isColumn }), heading);
  return underHeading(reading, heading, rules);
}

/** A column or a row from a spreadsheet may hold commas. One typed line is cut at them.
 * @param {string} text */
export function readNames(text) {
  const trimmed = text.trim().replace(/^\[([^]*)\]$/, "$1");
  const names = trimmed
    .replace(/,$/, "")
    .split(/[\n\t]/.test(trimmed.trim()) ? /,? *\r?\n|\t/ : ",")
    .map((name) => name.trim().replace(/^(["'])(.*)\1$/, "$2"));
  const seen = new Set();
  for (const [i, name] of names.entries()) {
    if (!name) throw new Refusal(`name ${i + 1} is empty`);
    if (seen.has(name)) throw new Refusal(`has "${clip(name, 40)}" twice`);
    seen.add(name);
  }
  return names;
}
