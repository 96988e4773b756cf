// Calls to fedplan. Paths are relative to the page, so that it works behind a prefix.
import { liesIn } from "./pointer.js";
import { Refusal } from "./refusal.js";

/**
 * @typedef {Record<string, string>} Origins For each part of a request, by its JSON Pointer, the
 *   key of the inputs that it was made from. The longest pointer that matches counts.
 *
 * @typedef {object} Call
 * @property {string} path
 * @property {Record<string, any>} [body]
 * @property {Origins} [origins]
 * @property {string} [saveAs] The file that its curl command writes.
 *
 * @typedef {{level: "warning" | "note", message: string, key: string}} Finding A warning or a note
 *   of a reply. `key` names the input that it is about, or is empty.
 */

export const token = {
  get: () => sessionStorage.getItem("fedplan-token") ?? "",
  set: (/** @type {string} */ text) => sessionStorage.setItem("fedplan-token", text.trim()),
};

/** The origins of a request that is sent as one member of another.
 * @param {string} pointer @param {Origins} origins @returns {Origins} */
export function originsUnder(pointer, origins) {
  return Object.fromEntries(Object.entries(origins).map(([at, key]) => [pointer + at, key]));
}

/** The key of the input that a part of a request was made from, or "".
 * @param {string} pointer @param {Origins} origins */
export function keyAt(pointer, origins) {
  const [origin] = Object.keys(origins)
    .filter((at) => liesIn(pointer, at))
    .sort((a, b) => b.length - a.length);
  return origin === undefined ? "" : origins[origin] + pointer.slice(origin.length);
}

/** @param {{detail: string, pointer: string, code: string, status: number}} problem
 * @param {Origins} origins */
function refusalOf({ detail, pointer, code, status }, origins) {
  const key = status === 422 ? keyAt(pointer, origins) : "";
  const message = detail.startsWith(`${pointer}: `) ? detail.slice(pointer.length + 2) : detail;
  return new Refusal(message, { key, status, code, passing: status >= 500 });
}

function refuseSilence() {
  const message = "fedplan does not answer. Check that it is running.";
  return Promise.reject(new Refusal(message, { passing: true }));
}

/** @param {number} status */
function foreignReply(status) {
  return new Refusal(
    `Something other than fedplan answered, with the status ${status}. ` +
      "It may be a proxy, or a page that asks you to sign in.",
    { passing: true },
  );
}

/** @param {string} text @param {number} status */
function parseReply(text, status) {
  try {
    return JSON.parse(text);
  } catch {
    throw foreignReply(status);
  }
}

/** @param {Call} call @param {AbortSignal} [signal] */
export async function askText({ path, body, origins = {} }, signal) {
  if (/[^ -~]/.test(token.get())) throw new Refusal("The token is not ASCII.", { status: 401 });
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token.get() ? { Authorization: `Bearer ${token.get()}` } : {},
    cache: "no-store",
    signal,
  }).catch(refuseSilence);
  const text = await response.text().catch(refuseSilence);
  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("application/problem+json"))
    throw refusalOf(parseReply(text, response.status), origins);
  if (!response.ok || type.startsWith("text/html")) throw foreignReply(response.status);
  return text;
}

/** @param {Call} call @param {AbortSignal} [signal] @returns {Promise<any>} as openapi.yaml says */
export async function ask(call, signal) {
  return parseReply(await askText(call, signal), 200);
}

/** @typedef {{message: string, pointer?: string}[]} Remarks */

/** @param {Call} call @param {{warnings?: Remarks, notes?: Remarks}} reply @returns {Finding[]} */
export function findingsOf({ origins = {} }, { warnings = [], notes = [] }) {
  /** @param {Finding["level"]} level @param {Remarks} remarks */
  const located = (level, remarks) =>
    remarks.map(({ message, pointer }) => ({
      level,
      message,
      key: pointer ? keyAt(pointer, origins) : "",
    }));
  return [...located("warning", warnings), ...located("note", notes)];
}

/** @param {Call} call @param {"csv" | "text"} format @returns {Call} */
export function inFormat(call, format) {
  return { ...call, path: `${call.path}?format=${format}` };
}
