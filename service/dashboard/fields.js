// From a view's table of fields, and what is typed in them, to a request.

/**
 * @typedef {import("./state.js").Inputs} Inputs
 *
 * @typedef {object} Field
 * @property {string} at Its pointer in the request, or in a row.
 * @property {string} label
 * @property {"text" | "numbers" | "flag" | "document"} [kind] By default a number or an amount.
 * @property {string[]} [choices]
 * @property {"narrow" | "wide"} [size]
 * @property {string} [placeholder]
 * @property {(inputs: Inputs) => boolean} [when]
 *
 * @typedef {object} Section
 * @property {string} title
 * @property {Field[]} fields
 * @property {{at: string, noun: string}} [rows] The fields repeat. The input at `at` counts them.
 * @property {string} [hint]
 * @property {(inputs: Inputs) => boolean} [when]
 */

const MOST_ROWS = 200;

/** @param {string} pointer @param {string[]} values @returns {(inputs: Inputs) => boolean} */
export function is(pointer, ...values) {
  return (inputs) => values.includes(inputs.get(pointer));
}

/** The fields that show: one list, or one for each row.
 * @param {Section} section @param {Inputs} inputs @returns {Field[][]} */
export function rowsOf({ fields, rows, when }, inputs) {
  if (when && !when(inputs)) return [];
  const shown = fields.filter((field) => !field.when || field.when(inputs));
  if (!rows) return [shown];
  const length = Math.min(Number(inputs.get(rows.at)) || 0, MOST_ROWS);
  return Array.from({ length }, (_, row) =>
    shown.map((field) => ({ ...field, at: `${rows.at}/${row}${field.at}` })),
  );
}

/** What is no number goes as text, so that the server reads its unit or says what is wrong.
 * @param {string} text */
function numberOf(text) {
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && isFinite(Number(text))
    ? Number(text)
    : text;
}

/** @param {Field} field @param {string} text */
function valueOf({ kind }, text) {
  if (kind === "flag") return text === "true";
  if (kind === "numbers")
    return text
      .split(/[\s,;[\]]+/)
      .filter(Boolean)
      .map(numberOf);
  return kind ? text : numberOf(text);
}

/** @param {any} request @param {string} pointer @param {unknown} value */
function put(request, pointer, value) {
  const keys = pointer.split("/").slice(1);
  let parent = request;
  for (let i = 0; i + 1 < keys.length; i++)
    parent = parent[keys[i]] ??= /^\d/.test(keys[i + 1]) ? [] : {};
  parent[keys[keys.length - 1]] = value;
}

/** @param {Section[]} sections @param {Inputs} inputs @returns {Record<string, any>} */
export function requestOf(sections, inputs) {
  const request = {};
  for (const field of sections.flatMap((section) => rowsOf(section, inputs).flat())) {
    const text = inputs.get(field.at).trim();
    put(request, field.at, text ? valueOf(field, text) : undefined);
  }
  return request;
}
