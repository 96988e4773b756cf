// A plan as the URL's fragment, which no server or log sees.
import { upgradeReleasedLink } from "./released-link.js";

/** @typedef {import("./store.js").Edits} Edits */

const LINK_VERSION = "2";
const LONGEST_VALUE = 500000;
// Firefox refuses a URL of 1 MiB, and escapes make a listing up to three times as long.
const LONGEST_LINK = 1000000;

/** @param {string} key @param {string} text */
function encode(key, text) {
  return String(new URLSearchParams({ [key]: text })).replaceAll("%2F", "/");
}

/** The longest inputs are left out until the rest fit. The link names them, so that whoever opens
 * it is asked for them, and does not get the answer for another plan.
 * @param {string} view @param {Edits} edits */
export function writeLink(view, { typed, missing }) {
  const parts = [encode("view", view), encode("v", LINK_VERSION)];
  const leftOut = [];
  let room = LONGEST_LINK;
  for (const [key, text] of Object.entries(typed).sort((a, b) => a[1].length - b[1].length)) {
    const part = text.length <= LONGEST_VALUE && encode(key, text);
    if (part && part.length < room) {
      parts.push(part);
      room -= part.length + 1;
    } else {
      leftOut.push(key);
    }
  }
  for (const key of [...missing, ...leftOut]) parts.push(encode("missing", key));
  return { link: `#${parts.join("&")}`, leftOut };
}

/** @param {string} link @returns {{view: string, edits: Edits, notices: string[]}} */
export function readLink(link) {
  const parameters = new URLSearchParams(link.slice(1));
  const view = parameters.get("view") || "cluster";
  const typed = Object.fromEntries([...parameters].filter(([key]) => key.includes("/")));
  const missing = parameters.getAll("missing");
  // A link with no input in it stands for the example, whichever release made it.
  if (parameters.has("v") || Object.keys(typed).length === 0) {
    for (const key of missing) typed[key] = "";
    return { view, edits: { typed, missing }, notices: [] };
  }
  const upgraded = upgradeReleasedLink(view, typed);
  return { view, edits: { typed: upgraded.typed, missing: [] }, notices: upgraded.notices };
}
