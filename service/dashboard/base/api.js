// Calls to fedplan. Paths are relative to the page, so that it works behind a prefix.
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

/** @param {{detail: string, pointer: string, code: string, status: number}} problem
 * @param {Origins} origins */
function refusalOf({ detail, pointer, code, status }, origins) {
  const [origin] = Object.keys(origins)
    .filter((at) => `${pointer}/`.startsWith(`${at}/`))
    .sort((a, b) => b.length - a.length);
  const located = status === 422 && origin !== undefined;
  const key = located ? origins[origin] + pointer.slice(origin.length) : "";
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

/** @param {Call} call @param {"csv" | "text"} format @returns {Call} */
export function inFormat(call, format) {
  return { ...call, path: `${call.path}?format=${format}` };
}
