// The one plan that all views share: the text of each input, by its key. A key is a view's name and
// a JSON Pointer, such as "cluster/client/memory". Inputs that several views show start with "plan".
import { EXAMPLE } from "./example.js";

/**
 * @typedef {object} Edits How a plan differs from the example.
 * @property {Record<string, string>} typed
 * @property {string[]} missing Inputs that were too long for the link that the plan came from.
 */

/** @type {Map<string, string>} */
let typed = new Map();
/** @type {Set<string>} */
let missing = new Set();

/** Sends "edit" after each change of an input. */
export const planEvents = new EventTarget();

export const plan = {
  /** @param {string} key */
  get: (key) => typed.get(key) ?? (Object.hasOwn(EXAMPLE, key) ? EXAMPLE[key] : ""),

  /** @param {string} key */
  isMissing: (key) => missing.has(key),

  /** Whether the input is filled in, or was before its link left it out.
   * @param {string} key */
  has: (key) => plan.get(key).trim() !== "" || missing.has(key),

  /** @param {Record<string, string>} changes */
  edit(changes) {
    for (const [key, text] of Object.entries(changes)) {
      missing.delete(key);
      if (text === (EXAMPLE[key] ?? "")) typed.delete(key);
      else typed.set(key, text);
    }
    planEvents.dispatchEvent(new Event("edit"));
  },

  /** @returns {Edits} */
  edits: () => ({ typed: Object.fromEntries(typed), missing: [...missing] }),

  /** @param {Edits} edits */
  replace(edits) {
    typed = new Map(Object.entries(edits.typed));
    missing = new Set(edits.missing);
  },
};
