// The one plan that all views share: the text of each input, by its key. A key is a view's name and
// a JSON Pointer, such as "cluster/client/memory". Inputs that several views show start with "plan".
//
// An input holds what was typed, or else what a trace or a listing puts there, or else the example's.
import { EXAMPLE } from "./example.js";
import { replacementsFor } from "./replacements.js";

/**
 * @typedef {object} Edits All that the user has entered.
 * @property {Record<string, string>} typed
 * @property {string[]} missing Inputs that the link which the plan came from did not hold whole.
 */

const MOST_UNDONE = 100;

/** @type {Map<string, string>} */
let typed = new Map();
/** @type {Set<string>} */
let missing = new Set();
let replacements = replacementsFor(typed);
/** The plan before each step, and the keys that the step changed.
 * @type {{before: Edits, keys: string}[]} */
let steps = [];

/** Sends "edit" after each change of an input. */
export const planEvents = new EventTarget();

/** @param {Edits} edits */
function load(edits) {
  typed = new Map(Object.entries(edits.typed));
  missing = new Set(edits.missing);
  replacements = replacementsFor(typed);
}

/** Keys that are pressed in a row in one input are undone together.
 * @param {[key: string, text: string][]} changes */
function rememberStep(changes) {
  const keys = changes.map(([key]) => key).join();
  const isKeystroke =
    changes.length === 1 && Math.abs(plan.get(keys).length - changes[0][1].length) === 1;
  if (isKeystroke && steps.at(-1)?.keys === keys) return;
  steps = [...steps.slice(1 - MOST_UNDONE), { before: plan.edits(), keys }];
}

export const plan = {
  /** @param {string} key */
  get: (key) =>
    typed.get(key) ?? replacements.get(key) ?? (Object.hasOwn(EXAMPLE, key) ? EXAMPLE[key] : ""),

  /** Whether the input is filled in, or was before its link left it out.
   * @param {string} key */
  has: (key) => plan.get(key).trim() !== "" || missing.has(key),

  /** @param {string} key */
  isTyped: (key) => typed.has(key) && plan.has(key),

  /** @param {string} key */
  isReplaced: (key) => !typed.has(key) && replacements.has(key),

  /** @param {string} key */
  isExample: (key) => !typed.has(key) && !replacements.has(key) && Object.hasOwn(EXAMPLE, key),

  /** @param {string} key */
  isMissing: (key) => missing.has(key),

  /** @param {Record<string, string>} changes */
  edit(changes) {
    rememberStep(Object.entries(changes));
    for (const [key, text] of Object.entries(changes)) {
      missing.delete(key);
      if (text === "" && !Object.hasOwn(EXAMPLE, key)) typed.delete(key);
      else typed.set(key, text);
    }
    replacements = replacementsFor(typed);
    planEvents.dispatchEvent(new Event("edit"));
  },

  canUndo: () => steps.length > 0,

  undo() {
    load(steps.pop()?.before ?? plan.edits());
    planEvents.dispatchEvent(new Event("edit"));
  },

  /** @returns {Edits} */
  edits: () => ({ typed: Object.fromEntries(typed), missing: [...missing] }),

  /** @param {Edits} edits of another plan */
  replace(edits) {
    load(edits);
    steps = [];
  },
};
