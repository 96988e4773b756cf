// JSON as it is pasted from a terminal, which may have a prompt before and after it.
import { Refusal } from "./refusal.js";

/** Where the first object or list of objects opens, or -1. `[me@box ~]$` is neither.
 * @param {string} text */
export const jsonStart = (text) => text.search(/^[ \t\ufeff]*(\{|\[\s*[{\]])/m);

/** @param {string} text @returns {any} undefined if the text is no JSON */
export function tryJson(text) {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** The text of each outermost object or list, such as each record of a trace. One that is never
 * closed is left out.
 * @param {string} text */
export function* jsonTexts(text) {
  const marks = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]{}]/g;
  let [depth, start] = [0, 0];
  marks.lastIndex = Math.max(jsonStart(text), 0);
  for (const { 0: mark, index } of text.matchAll(marks)) {
    if (mark === "{" || mark === "[") {
      if (depth++ === 0) start = index;
    } else if ((mark === "}" || mark === "]") && depth > 0 && --depth === 0) {
      yield text.slice(start, index + 1);
    }
  }
}

/** @param {string} text that holds one value @param {string} key of its input */
export function parseJson(text, key) {
  const end = [...text.matchAll(/[\]}][ \t\r]*$/gm)].at(-1)?.index ?? -1;
  const value = tryJson(text.slice(Math.max(jsonStart(text), 0), end + 1));
  if (value !== undefined) return value;
  throw new Refusal("is not JSON, or is cut short. Ask the tool for JSON, and paste all of it.", {
    key,
  });
}
