// JSON Pointers, which name the parts of a request and the inputs of a plan.

/** A name from the user, such as a GPU type, as one step of a pointer.
 * @param {string} name */
export const stepFor = (name) => name.replaceAll("~", "~0").replaceAll("/", "~1");

/** @param {string} pointer that starts with a slash, or is empty */
export const stepsOf = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Whether `pointer` names `parent` or a part of it.
 * @param {string} pointer @param {string} parent */
export const liesIn = (pointer, parent) => `${pointer}/`.startsWith(`${parent}/`);
