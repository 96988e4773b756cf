// A plan as the URL's fragment, which no server or log sees.
import { upgradeFromV1 } from "./link-v1.js";
import { upgradeFromV2 } from "./link-v2.js";

/** @typedef {import("./store.js").Edits} Edits */

export const LINK_VERSION = 3;
// The last part of each link. Mail and chat programs cut long links, and then it is gone.
const END = "end";
const LONGEST_VALUE = 500000;
// Firefox refuses a URL of 1 MiB, and escapes make a listing up to three times as long.
const LONGEST_LINK = 1000000;
const LONGEST_DROPPED = 40;
const CUT_SHORT =
  "This link is cut short, so this is not the plan that was sent: the inputs at its end are lost. " +
  "Ask for the whole link.";
const FROM_LATER_RELEASE = "This link is from a later release, so it may open another plan here.";

/** @param {string} key @param {string} text */
function encode(key, text) {
  return String(new URLSearchParams({ [key]: text })).replaceAll("%2F", "/");
}

/** The longest inputs are left out until the rest fit. The link names them, so that whoever opens
 * it is asked for them, and does not get the answer for another plan.
 * @param {string} view @param {Edits} edits */
export function writeLink(view, { typed, missing }) {
  const parts = [encode("view", view), `v=${LINK_VERSION}`];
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
  return { link: `#${[...parts, END].join("&")}`, leftOut };
}

/** Older links have no end mark, and show a cut only if it fell in a key or in an escape.
 * @param {string[]} parts @param {number} version */
function isCut(parts, version) {
  if (version >= LINK_VERSION) return !parts.includes(END);
  return parts.length > 1 && /^[^=]*$|^v=$|%.?$/.test(parts[parts.length - 1]);
}

/** @param {string} view @param {Edits} edits @param {number} version
 * @returns {{edits: Edits, notices: string[]}} */
export function upgrade(view, edits, version) {
  if (version > LINK_VERSION) return { edits, notices: [FROM_LATER_RELEASE] };
  // A link with no input in it stands for the example, whichever release made it.
  if (version === LINK_VERSION || Object.keys(edits.typed).length === 0)
    return { edits, notices: [] };
  if (version === 2) return upgradeFromV2(view, edits);
  const { typed, notices } = upgradeFromV1(view, edits.typed);
  return { edits: upgradeFromV2(view, { typed, missing: [] }).edits, notices };
}

/** @param {string} link @returns {{view: string, edits: Edits, notices: string[]}} */
export function readLink(link) {
  const parts = link.slice(1).split("&");
  const version = Number(new URLSearchParams(link.slice(1)).get("v")) || 1;
  const wasCut = isCut(parts, version);
  const parameters = new URLSearchParams((wasCut ? parts.slice(0, -1) : parts).join("&"));
  const view = parameters.get("view") || "cluster";
  const typed = Object.fromEntries([...parameters].filter(([key]) => key.includes("/")));
  const missing = parameters.getAll("missing");
  // Half a listing may look like a whole one, so a long input that was cut is asked for again.
  const [[lastKey, lastText] = ["", ""]] = new URLSearchParams(parts.at(-1));
  if (wasCut && lastText.length > LONGEST_DROPPED) missing.push(lastKey);
  for (const key of missing) typed[key] = "";
  const { edits, notices } = upgrade(view, { typed, missing }, version);
  return { view, edits, notices: wasCut ? [CUT_SHORT, ...notices] : notices };
}
