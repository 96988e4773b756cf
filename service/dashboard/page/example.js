// Names the example's values that an answer took from other views, where the user cannot see them.
import { button, html } from "../base/dom.js";
import { clip } from "../base/format.js";
import { plan } from "../plan/store.js";
import { visit } from "./remarks.js";

/** @typedef {import("../forms/places.js").Shown} Shown */

const MOST_NAMED = 4;

/** @param {Shown[]} inputs of one section */
function describe(inputs) {
  if (inputs.length > MOST_NAMED) return `${inputs.length} values`;
  return inputs.map(({ field }) => `${field.label}: ${clip(plan.get(field.key), 16)}`).join(", ");
}

/** @param {Shown[]} inputs that the answer was made from
 * @param {import("../input/fields.js").FormSpec} current */
export function exampleCard(inputs, current) {
  /** @type {Map<string, Shown[]>} */
  const sections = new Map();
  for (const shown of inputs) {
    const { key, choices } = shown.field;
    // The example's choices and zeros are what the API would take by default.
    if (shown.form === current || !plan.isExample(key) || choices || plan.get(key) === "0")
      continue;
    sections.set(shown.title, [...(sections.get(shown.title) ?? []), shown]);
  }
  const items = [...sections].flatMap(([title, own], i) => [
    i > 0 && "; ",
    button(title, () => visit(own[0]), { class: "link" }),
    ` (${describe(own)})`,
  ]);
  return (
    items.length > 0 &&
    html(
      "p",
      { id: "example", class: "note" },
      "This answer still takes the example's values in other views: ",
      ...items,
      ".",
    )
  );
}
