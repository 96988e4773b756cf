// Elements are built from nodes and never from markup, so users' text stays text.

/** @typedef {Record<string, string | number | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} selector of an element that index.html has */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} label @param {(event: MouseEvent) => unknown} onClick @param {Attributes} attributes */
export function button(label, onClick, attributes = {}) {
  const made = html("button", { type: "button", ...attributes }, label);
  made.onclick = onClick;
  return made;
}

/** Selects the text too, since a page served over plain HTTP has no clipboard.
 * @param {string} label @param {() => HTMLElement} show puts the text on the page */
export function copyButton(label, show) {
  const made = button(label, async () => {
    const shown = show();
    getSelection()?.selectAllChildren(shown);
    const copied = await navigator.clipboard?.writeText(shown.textContent ?? "").then(
      () => true,
      () => false,
    );
    made.textContent = copied ? "Copied" : "Selected: copy it now";
    setTimeout(() => (made.textContent = label), 1500);
  });
  return made;
}

/** @param {string} name @param {string} text */
export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
