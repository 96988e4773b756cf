// Puts the server's messages in the page's words: a field's label for its name, a view for a route.
import { SECOND, duration } from "../base/format.js";
import { allFields } from "../forms/places.js";
import { plan } from "../plan/store.js";

/** @typedef {import("../input/fields.js").Field} Field */

/** Names that no field ends in, or whose first field is not the one that messages mean.
 * @type {Record<string, string>} */
const NAMES = {
  pool_size: "the pool",
  at_once: "the clients at once",
  init_num_cpus: "the CPUs that Ray may see",
  network: "a speed of the network",
  slurm: "Slurm's nodes",
  label_counts: "the picture of labels",
  num_gpus: "“GPU share”",
  overhead_ms: "“Cost of a job”",
  per_row_ms: "“Cost of each row”",
};

/** Phrases that give advice in the terms of a request. @type {[RegExp, string][]} */
const PHRASES = [
  [/\b(set|give|send|add|pass) "?uncapped"?((:| to) true)?/gi, 'tick "uncapped"'],
  [/"(\w+)": true/g, '"$1" ticked'],
  [/lists any gpu_memory: add [^:]*? each node/, "says what its GPUs have: fill in “Memory a GPU”"],
  [/read the file in, as with jq --rawfile/, "drop the file on the page"],
  [/the type "trace"/, "the distribution “drawn from measurements”"],
  [/: give "max_events"/, ": forecast fewer rounds or updates"],
  [/ Ask for \/api\/v0\/nodes\S*/, " Run `ray list nodes --format json --limit 10000`."],
  [/Leave .* out of "flower".*/, "Make sure that the reserve of memory covers the difference."],
  [/\bactor(s?)\b/g, "worker$1"],
  [/: set it to false/, ": use fewer clients or classes"],
  [/(POST )?\/v1\/flower-settings/g, "the line for Flower"],
  [/(POST )?\/v1\/pool-size/g, "the Cluster view"],
  [/(POST )?\/v1\/run-plan/g, "the Forecast view"],
  [/(POST )?\/v1\/cluster-plan/g, "the Choose view"],
  [/(POST |GET |DELETE )?\/(v1\/[a-z-]+|stats[\w/?=&]*)/g, "the API"],
];

/** A command, a field's name or pointer in quotes, or a bare name of several parts. */
const NAME = /`[^`]*`|"([\w/.]+)"|(?<![\w/.-])[a-z]+(?:[_./][a-z]+)+(?![\w/(-]|\.\w)/g;
/** A time in seconds or ms that is not quoted, and is not the end of a time in two units. */
const TIME = /(?<![\w."-]|min )(\d+(?:\.\d+)?(?:e\+\d+)?) (m?s)\b(?!")/g;

/** @param {string} name such as `min_rows` or `client.memory` @param {Field[]} fields
 * @param {string} group the key of the inputs that the message most likely means */
function labelFor(name, fields, group) {
  const ending = `/${name.replace(/^\//, "").replaceAll(".", "/")}`;
  const neighbour = fields.find(({ key }) => key === group + ending);
  if (!neighbour && Object.hasOwn(NAMES, name)) return NAMES[name];
  const field = neighbour ?? fields.find(({ at }) => at.endsWith(ending));
  return field && `“${field.label}”`;
}

/** @param {string} message @param {import("../input/fields.js").FormSpec} form
 * @param {string} key of the input that the message is about */
export function reword(message, form, key) {
  const fields = allFields(form).map(({ field }) => field);
  // A node that the user named "workers" keeps its name.
  const typed = new Set(fields.map((field) => plan.get(field.key).trim()));
  const group = key.slice(0, key.lastIndexOf("/"));
  return (
    PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), message)
      .replace(
        NAME,
        (found, name = found) => (!typed.has(name) && labelFor(name, fields, group)) || found,
      )
      .replace(TIME, (_, count, unit) => duration(count * (unit === "s" ? SECOND : 1)))
      // The API counts rows from 0, and the form from 1.
      .replace(/\b(node|group) (\d+)\b/gi, (_, noun, index) => `${noun} ${Number(index) + 1}`)
  );
}
