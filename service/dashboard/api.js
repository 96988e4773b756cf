// Calls to fedplan. Paths are relative to the page, so that it works behind a prefix.

/** @typedef {{path: string, body?: object}} Call */

export class Refusal extends Error {
  /** @param {string} detail @param {string} pointer @param {number} status */
  constructor(detail, pointer = "", status = 0) {
    super(detail);
    this.pointer = pointer;
    this.status = status;
  }
}

export const token = {
  get: () => sessionStorage.getItem("fedplan-token") ?? "",
  set: (/** @type {string} */ text) => sessionStorage.setItem("fedplan-token", text.trim()),
};

/** @param {Call} call @param {AbortSignal} [signal] */
export async function askText({ path, body }, signal) {
  if (/[^ -~]/.test(token.get())) throw new Refusal("A token has only ASCII characters.", "", 401);
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: token.get() ? { Authorization: `Bearer ${token.get()}` } : {},
    signal,
  }).catch(() => {
    throw new Refusal("fedplan does not answer. Check that it is running.");
  });
  if (response.ok) return response.text();
  const ours = response.headers.get("Content-Type") === "application/problem+json";
  const problem = ours ? await response.json() : { detail: `A proxy answered ${response.status}.` };
  throw new Refusal(problem.detail, problem.pointer, response.status);
}

/** @param {Call} call @param {AbortSignal} [signal] @returns {Promise<any>} as openapi.yaml says */
export async function ask(call, signal) {
  return JSON.parse(await askText(call, signal));
}

/** @param {string} text */
function shellQuote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {Call} call */
export function asCurl({ path, body }) {
  const authorization = token.get() ? ' -H "Authorization: Bearer $FEDPLAN_TOKEN"' : "";
  const command = `curl -sS ${shellQuote(new URL(path, location.href).href)}${authorization}`;
  if (!body) return command;
  const json = JSON.stringify(body);
  // Linux caps one argument at 128 KiB, which a cluster's listing can pass.
  return json.length < 30000
    ? `${command} -d ${shellQuote(json)}`
    : `${command} -d @- <<'END'\n${json}\nEND`;
}
