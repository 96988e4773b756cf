// The server's messages are shown as they are sent, except that a name from the API is shown as the
// page calls it. Names are looked up whole, and one that the user has written anywhere is left alone.
import { liesIn } from "../base/pointer.js";
import { allFields } from "../forms/places.js";
import { TRACE } from "../forms/workload.js";
import { plan } from "../plan/store.js";

/** @typedef {import("../forms/places.js").Shown} Shown */

/** A client, a node and a reserve each have the first three, so no one label would be right. */
const PLAIN_NAMES = new Map([
  ["num_cpus", "CPUs"],
  ["num_gpus", "GPUs"],
  ["gpu_memory", "GPU memory"],
  ["/v1/pool-size", "Cluster"],
  ["/v1/flower-settings", "Cluster"],
  ["/v1/run-plan", "Forecast"],
  ["/v1/cluster-plan", "Choose"],
]);

/** A command, which is skipped; a word in quotes; or a word with `_`, `.` or `/` inside it. */
const TOKEN = /`[^`]*`|"([\w./]+)"|\/?[\w-]+(?:[./][\w-]+)+|[\w-]*_[\w-]*/g;

/** Those in the group of the input that a message is about, and then the others.
 * @param {Shown[]} fields @param {string} key */
function nearestFirst(fields, key) {
  const group = key.slice(0, key.lastIndexOf("/"));
  return [...fields.filter(({ field }) => liesIn(field.key, group)), ...fields];
}

/** @param {string} value in a request @param {Shown[]} fields */
function choiceFor(value, fields) {
  return fields
    .flatMap(({ field }) => field.choices ?? [])
    .find((choice) => (typeof choice === "string" ? choice : choice[0]) === value);
}

/** @param {string} name such as `min_rows` or `client.memory` @param {boolean} isQuoted
 * @param {Shown[]} fields @param {string} key */
function wordsFor(name, isQuoted, fields, key) {
  if (PLAIN_NAMES.has(name)) {
    // The name is clear only inside one node, or in quotes as a member of the whole request.
    const row = /^.*\/\d+(?=\/)/.exec(key)?.[0];
    const own = fields.find(({ field }) =>
      row ? field.key === `${row}/${name}` : isQuoted && field.at === `/${name}`,
    );
    return own ? `“${own.field.label}”` : PLAIN_NAMES.get(name);
  }
  const choice = isQuoted ? choiceFor(name, fields) : undefined;
  if (choice) return typeof choice === "string" ? undefined : `“${choice[1]}”`;
  const ending = `/${name.replace(/^\//, "").replaceAll(".", "/")}`;
  const found = fields.find(({ field }) => field.at.endsWith(ending));
  // `client.memory` and `reserve.memory` have one label.
  const section = /^(client|reserve)\W/.test(name) ? ` under “${found?.title}”` : "";
  return found && `“${found.field.label}”${section}`;
}

/** @param {string} message @param {import("../input/fields.js").FormSpec} form
 * @param {string} key of the input that the message is about */
export function withLabels(message, form, key) {
  const fields = nearestFirst(allFields(form), key);
  // A trace is full of the API's names, and no message quotes it unless it is about the trace.
  const written = fields
    .filter(({ field }) => !field.choices && (field.key !== TRACE || key === TRACE))
    .map(({ field }) => plan.get(field.key));
  return message.replace(TOKEN, (token, quoted) => {
    const name = quoted ?? token;
    const words = wordsFor(name, Boolean(quoted), fields, key);
    return words && !written.some((text) => text.includes(name)) ? words : token;
  });
}
