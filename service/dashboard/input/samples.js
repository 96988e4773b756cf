// Timed jobs, one a line: its rows and its time.
import { clip, counted } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { notNumbers, onlyReading, readingsOf } from "./numbers.js";
import { columnsOf, isIndex, isOfTimes, refuseGaps, splitHeading } from "./tables.js";
import { underHeading } from "./units.js";

/** @typedef {import("./tables.js").Column} Column */

/** @param {Column} column */
const isOfRows = (column) =>
  /rows|samples|examples|size/i.test(column.heading) && !isOfTimes(column);

/** A space after a unit is inside a time, as in `1 min 30 s`.
 * @param {string} line */
function pairOf(line) {
  const separator = [/[\t;]/, /, /, /(?<=\d) (?![a-zµ])/i, /,/].find((each) =>
    each.test(line.trim()),
  );
  const cells = separator ? line.trim().split(separator) : [line];
  if (cells.length !== 2)
    throw new Refusal(`"${clip(line, 40)}" is not a job's rows and then its time`);
  return cells.map((cell) => cell.trim());
}

/** For lines with no heading, or with one that only spaces divide.
 * @param {Column} text @returns {Column[]} */
function twoColumns({ heading, lines }) {
  const words = heading.split(/(?<!\bin) (?![([]|in )/);
  const headings = words.length === 2 ? words : ["rows", heading];
  const pairs = lines.map(pairOf);
  return headings.map((name, i) => ({ heading: name, lines: pairs.map((pair) => pair[i]) }));
}

/** The headings say which is which. Where they do not, the rows come first.
 * @param {Column[]} columns */
function rowsAndTimes(columns) {
  const rest = columns.filter(
    (each) => !isOfRows(each) && !isOfTimes(each) && !(each.heading && isIndex(each)),
  );
  const [rows, times] = [isOfRows, isOfTimes].map((isNamed) => {
    const named = columns.filter(isNamed);
    return named.length || columns.length > 2 ? named : rest.splice(0, 1);
  });
  if (rows.length === 1 && times.length === 1) return [rows[0], times[0]];
  throw new Refusal(
    `has ${counted(columns.length, "column")}, and their headings do not single out a job's ` +
      "rows and its time: paste just those two",
  );
}

/** @param {Column} column @param {import("./numbers.js").Rules} rules */
function readingsOfColumn(column, rules) {
  refuseGaps(column);
  const readings = readingsOf(column.lines, { ...rules, fromSheet: !column.fromCsv });
  if (readings.length === 0) throw notNumbers(column.lines, rules);
  return readings;
}

/** @param {string} text */
export function readSamples(text) {
  const whole = splitHeading(text);
  const table = columnsOf(whole);
  const [rowColumn, timeColumn] = rowsAndTimes(table.length ? table : twoColumns(whole));
  const rows = readingsOfColumn(rowColumn, { whole: true });
  const times = readingsOfColumn(timeColumn, { units: true });
  const readings = rows.flatMap((counts) =>
    times.map(({ values }) => ({
      values: values.map((time, i) => `${counts.values[i]}\t${time}`),
      note: "",
    })),
  );
  onlyReading(readings, timeColumn.heading && `rows\t${timeColumn.heading}`);
  const read = { values: times[0].values, note: times[0].note || rows[0].note };
  const { values, note } = underHeading(read, timeColumn.heading, { time: true });
  return { samples: values.map((ms, i) => ({ rows: rows[0].values[i], ms })), note };
}
