// Pasted text with a heading, and the columns of a table.
import { clip, counted } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { tidy } from "./numbers.js";
import { timeUnitIn, timeUnitNamed } from "./units.js";

/**
 * @typedef {object} Column
 * @property {string} heading or ""
 * @property {string[]} lines
 * @property {boolean} [fromCsv] Commas stood between the columns, so points mark decimals.
 */

const MOST_OFFERED_COLUMNS = 8;
const TIME_WORD = /delay|latency|time|duration|elapsed/i;

/** @param {Column} column */
export const isOfTimes = ({ heading }) => TIME_WORD.test(heading) || Boolean(timeUnitIn(heading));

/** A column that only numbers the rows. pandas gives its own no heading.
 * @param {Column} column */
export const isIndex = ({ heading }) =>
  /^(|(client|device|job)([ _]?id)?|id|index)$/i.test(heading);

/** A first line with no number in it is a heading, as is the first cell of a lone row.
 * @param {string} text @returns {Column} */
export function splitHeading(text) {
  const all = tidy(text)
    .split("\n")
    .filter((line) => /[^\s,;]/.test(line));
  const lines = all.length === 1 && /^\p{L}[^\t]*\t\d/u.test(all[0]) ? all[0].split("\t") : all;
  const isHeading =
    lines.length > 1 && /^(# |[,;"]*)\p{L}/u.test(lines[0]) && !/[\t,;] ?\d/.test(lines[0]);
  return isHeading ? { heading: lines[0].trim(), lines: lines.slice(1) } : { heading: "", lines };
}

/** @param {string} line @param {string} separator */
function cellsOf(line, separator) {
  const cell = new RegExp(`(?:^|${separator})( *"[^"]*"|[^${separator}]*)`, "g");
  // The space keeps an empty first cell from being skipped.
  return [...` ${line}`.matchAll(cell)].map((found) => found[1].trim().replace(/^"(.*)"$/, "$1"));
}

/** The columns of a table that has a heading for each, or else none.
 * @param {Column} text @returns {Column[]} */
export function columnsOf({ heading, lines }) {
  const separator = ["\t", ";", ","].find(
    (each) => heading.includes(each) || (each === "\t" && lines[0]?.includes(each)),
  );
  if (!heading || !separator) return [];
  const headings = cellsOf(heading, separator);
  const rows = lines.map((line) => cellsOf(line, separator));
  // The tab before the first heading is lost where an index has none.
  if (
    separator === "\t" &&
    rows.length > 1 &&
    rows.every((row) => row.length === headings.length + 1)
  )
    headings.unshift("");
  const fits =
    rows.every((row) => row.length <= headings.length) && rows.some((row) => row.length > 1);
  // `Delay, s` is one heading, and the commas under it mark decimals.
  const isOne =
    separator === "," &&
    headings.length === 2 &&
    TIME_WORD.test(headings[0]) &&
    timeUnitNamed(headings[1]);
  if (!fits || isOne) return [];
  return headings.map((name, i) => ({
    heading: name,
    lines: rows.map((row) => row[i] ?? ""),
    fromCsv: separator === ",",
  }));
}

/** @param {Column} column */
export function refuseGaps({ heading, lines }) {
  const gap = lines.indexOf("");
  if (gap >= 0) throw new Refusal(`has nothing under "${clip(heading, 24)}" in row ${gap + 1}`);
}

/** A table that was sorted in a spreadsheet still gives each client its own value.
 * @param {Column} column @param {Column | undefined} index */
function inClientOrder(column, index) {
  if (!index?.lines.every((line) => /^\d+$/.test(line))) return column;
  const rows = column.lines.map((line, i) => ({ line, client: Number(index.lines[i]) }));
  return { ...column, lines: rows.sort((a, b) => a.client - b.client).map(({ line }) => line) };
}

/** The one column that a list can be meant to take from a table, or else a question.
 * @param {Column[]} columns @param {import("./numbers.js").Rules} rules */
export function onlyColumn(columns, { time }) {
  const numeric = columns.filter(
    (each) => !isIndex(each) && each.lines.some((line) => /^[-+.\d]/.test(line)),
  );
  const named = time ? numeric.filter(isOfTimes) : [];
  const likely = (named.length ? named : numeric).map((each) =>
    inClientOrder(each, columns.find(isIndex)),
  );
  if (likely.length === 1) {
    refuseGaps(likely[0]);
    return likely[0];
  }
  const advice = likely.length ? "Which one did you mean?" : "None holds numbers.";
  throw new Refusal(`has ${counted(columns.length, "column")}. ${advice}`, {
    readings: likely.slice(0, MOST_OFFERED_COLUMNS).map(({ heading, lines }) => ({
      label: clip(heading, 32),
      text: [heading, ...lines].join("\n"),
    })),
  });
}
