// What the user has typed. It lives in the URL's fragment, which no server or log sees.

const LONGEST_SHARED_VALUE = 500000;

/** @type {Map<string, string>} */
const typed = new Map();

export function loadState() {
  typed.clear();
  for (const [key, value] of new URLSearchParams(location.hash.slice(1))) typed.set(key, value);
}

/** @param {string} value */
export function fitsInLink(value) {
  return value.length <= LONGEST_SHARED_VALUE;
}

/** @param {Record<string, string>} changes */
export function linkWith(changes = {}) {
  const entries = [...new Map([...typed, ...Object.entries(changes)])];
  const shared = new URLSearchParams(entries.filter(([, value]) => fitsInLink(value)));
  return `#${shared.toString().replaceAll("%2F", "/")}`;
}

export function saveState() {
  history.replaceState(null, "", linkWith());
}

/** One view's inputs, by JSON Pointer. */
export class Inputs {
  /** @param {string} view @param {Record<string, string>} example */
  constructor(view, example) {
    this.view = view;
    this.example = example;
  }

  /** @param {string} pointer */
  get(pointer) {
    return typed.get(this.view + pointer) ?? this.example[pointer] ?? "";
  }

  /** @param {string} pointer @param {string} value */
  set(pointer, value) {
    if (value === (this.example[pointer] ?? "")) typed.delete(this.view + pointer);
    else typed.set(this.view + pointer, value);
  }
}

export const page = new Inputs("", {});
