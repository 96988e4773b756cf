// The server's messages are shown as they are sent, except that a name from the API is shown as the
// page calls it. Names are looked up whole, and one that the user has written anywhere is left alone.
import { liesIn } from "../base/pointer.js";
import { allFields } from "../forms/places.js";
import { TRACE } from "../forms/workload.js";
import { plan } from "../plan/store.js";

/** @typedef {import("../forms/places.js").Shown} Shown */
/** @typedef {{key: string, isRefusal?: boolean}} Subject `key` names the input that a message is about. */

/** Names that are no one field's. A client, a node and a reserve each have the first three. */
const PLAIN_NAMES = new Map([
  ["num_cpus", "CPUs"],
  ["num_gpus", "GPUs"],
  ["gpu_memory", "GPU memory"],
  ["prices", "“Prices and speeds”"],
  ["speeds", "“Prices and speeds”"],
  ["cost", "a cost in place of the trace"],
  ["ray", "“Listing”"],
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

/** The field that a message means by a name that several have, where that is certain.
 * @param {string} name @param {boolean} isQuoted @param {Shown[]} fields @param {Subject} subject */
function certainField(name, isQuoted, fields, { key, isRefusal }) {
  const row = /^.*\/\d+(?=\/)/.exec(key)?.[0];
  if (row) return fields.find(({ field }) => field.key === `${row}/${name}`);
  // A refusal quotes the members of the request that it advises. A warning also quotes the client's.
  return isQuoted && isRefusal ? fields.find(({ field }) => field.at === `/${name}`) : undefined;
}

/** @param {string} name such as `min_rows` or `client.memory` @param {boolean} isQuoted
 * @param {Shown[]} fields @param {Subject} subject */
function wordsFor(name, isQuoted, fields, subject) {
  if (PLAIN_NAMES.has(name)) {
    const label = certainField(name, isQuoted, fields, subject)?.field.label;
    return label ? `“${label}”` : PLAIN_NAMES.get(name);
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
 * @param {Subject} subject */
export function withLabels(message, form, subject) {
  const { key } = subject;
  const fields = nearestFirst(allFields(form), key);
  // A trace is full of the API's names, and no message quotes it unless it is about the trace.
  const written = fields
    .filter(({ field }) => !field.choices && (field.key !== TRACE || key === TRACE))
    .map(({ field }) => plan.get(field.key));
  return message.replace(TOKEN, (token, quoted) => {
    const name = quoted ?? token;
    const words = wordsFor(name, Boolean(quoted), fields, subject);
    return words && !written.some((text) => text.includes(name)) ? words : token;
  });
}
