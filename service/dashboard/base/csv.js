// A table as CSV, for an answer whose route has no such format.

/** As in the server's tables, text that a spreadsheet would run gets an apostrophe in front.
 * @param {string | number | undefined} value */
function cell(value = "") {
  if (typeof value === "number") return String(value);
  const text = value.replace(/^[=+\-@\t\r]/, "'$&");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {(string | number | undefined)[][]} rows the first has the columns' names */
export function asCsv(rows) {
  return rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}
