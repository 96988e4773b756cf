// Lists as they are typed, printed by a program or copied from a spreadsheet.
import { clip, counted } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { notNumbers, onlyReading, readingsOf, tidy } from "./numbers.js";

/** @typedef {import("./numbers.js").Rules} Rules */
/** @typedef {import("./numbers.js").Numbers} Numbers */

/** A first line with no number in it is the column's heading.
 * @param {string} text */
function linesOf(text) {
  const lines = tidy(text)
    .split("\n")
    .filter((line) => line.trim());
  const isHeading = lines.length > 1 && /^"?\p{L}/u.test(lines[0]) && !/[\t,;] ?\d/.test(lines[0]);
  return isHeading
    ? { lines: lines.slice(1), note: `"${clip(lines[0], 24)}" was taken for a heading.` }
    : { lines, note: "" };
}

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

/** A unit stays with its number, and in a column a whole cell such as `1 h 30 min` is one word.
 * @param {string[]} cells @param {Rules} rules */
function wordsOf(cells, { units }) {
  if (!units) return cells.flatMap((cell) => cell.split(" "));
  const separator = cells.length > 1 ? /(?<=\d) (?![a-zµ%])/i : / (?![a-zµ%])/i;
  return cells.flatMap((cell) => cell.split(separator));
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

/** @param {string} text @param {Rules} rules @returns {Numbers} */
export function readList(text, rules) {
  const { lines, note } = linesOf(text);
  refuseTable(lines, /[\t;](?!$)/);
  const cells = cellsOf(lines);
  const words = wordsOf(cells, rules);
  const pieces = words.flatMap((word) => word.split(","));
  const spaced = withSpacedThousands(cells, words, rules);
  const uncut = spaced.length && hasLeadingZero(words) ? [] : readingsOf(words, rules);
  const readings = [...spaced, ...uncut];
  // In `5,923 6,742` something else already stands between the numbers, so the commas do not.
  const marksThousands = words.length > 1 && uncut[0]?.note === "Commas mark thousands.";
  if (pieces.length > words.length && !marksThousands && !hasLeadingZero(pieces)) {
    // A long list that was wrapped ends its lines with commas, and a table does not.
    const unwrapped = lines.filter((line) => !/[,\]] ?$/.test(line));
    if (readings.length === 0) refuseTable(unwrapped, /,(?=\d)/);
    readings.push(...readingsOf(pieces, rules).slice(0, 1));
  }
  if (readings.length === 0) throw notNumbers(hasLeadingZero(pieces) ? words : pieces, rules);
  const reading = onlyReading(readings);
  return { values: reading.values, note: `${reading.note} ${note}`.trim() };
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

/** @param {string} line */
function pairOf(line) {
  const separator = [/[\t;]/, /, /, / (?![a-zµ])/i, /,/].find((each) => each.test(line.trim()));
  const cells = separator ? line.trim().split(separator) : [line];
  if (cells.length !== 2)
    throw new Refusal(`"${clip(line, 40)}" is not a job's rows and then its time`);
  return cells.map((cell) => cell.trim());
}

/** Timed jobs, one a line: its rows, and then its time.
 * @param {string} text */
export function readSamples(text) {
  const { lines, note } = linesOf(text);
  const pairs = lines.map(pairOf);
  const [rows, times] = [{ whole: true }, { units: true }].map((rules, column) => {
    const words = pairs.map((pair) => pair[column]);
    const readings = readingsOf(words, rules);
    if (readings.length === 0) throw notNumbers(words, rules);
    return readings;
  });
  const readings = rows.flatMap((counts) =>
    times.map(({ values }) => ({
      values: values.map((ms, i) => `${counts.values[i]}\t${ms}`),
      note: "",
    })),
  );
  onlyReading(readings);
  const samples = times[0].values.map((ms, i) => ({ rows: rows[0].values[i], ms }));
  return { samples, note: `${times[0].note || rows[0].note} ${note}`.trim() };
}
