// From the text of one input to its value in a request, with a note on how it was read.
import { DOCUMENT_NAMES, kindOf } from "../base/documents.js";
import { counted, duration, largest, number, smallest } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { plan } from "../plan/store.js";
import { slurmListingsIn } from "./listings.js";
import { readList, readNames } from "./lists.js";
import { readNumber } from "./numbers.js";
import { readSamples } from "./samples.js";
import { withoutPercent } from "./units.js";

/** @typedef {{value: any, note?: string}} Read */
/** @typedef {import("./numbers.js").Rules} Rules */

/** @param {string} text @param {Rules} rules @returns {Read} */
function single(text, rules) {
  const { values, note } = readNumber(text, rules);
  return { value: values[0], note: note && `read as ${values[0]}.` };
}

/** @param {string} text @returns {Read} */
function time(text) {
  const { value, note } = single(text, { units: true });
  return { value, note: typeof value === "number" && value ? `read as ${duration(value)}.` : note };
}

/** @param {string} text @param {Rules} rules @returns {Read} */
function share(text, rules) {
  const { value, note } = single(text, { ...rules, percent: true });
  return { value: withoutPercent(value), note };
}

/** @param {string} text @param {Rules} rules @returns {Read} */
function list(text, rules, show = number) {
  const { values: read, note } = readList(text, rules);
  const values = rules.percent ? read.map(withoutPercent) : read;
  const bare = values.filter((value) => typeof value === "number");
  const [least, most] = [smallest(bare), largest(bare)];
  const hasRange = bare.length === values.length && 0 <= least && least < most;
  const range = hasRange ? `, from ${show(least)} to ${show(most)}` : "";
  return { value: values, note: `read ${counted(values.length, "number")}${range}. ${note}` };
}

/** One amount for all GPUs, or one for each.
 * @param {string} text @returns {Read} */
function amounts(text) {
  const read = list(text, { units: true });
  return read.value.length === 1 ? single(text, { units: true }) : read;
}

/** @satisfies {Record<string, (text: string) => Read>} */
const READERS = {
  count: (text) => single(text, { whole: true }),
  number: (text) => single(text, {}),
  amount: (text) => single(text, { units: true }),
  time,
  share: (text) => share(text, {}),
  amountOrShare: (text) => share(text, { units: true }),
  amounts,
  counts: (text) => list(text, { whole: true }),
  numbers: (text) => list(text, { percent: true }),
  times: (text) => list(text, { units: true, time: true }, duration),
  names(text) {
    const names = readNames(text);
    return { value: names, note: `read ${counted(names.length, "name")}.` };
  },
  samples(text) {
    const { samples, note } = readSamples(text);
    return { value: samples, note: `read ${counted(samples.length, "job")}. ${note}` };
  },
  text: (text) => ({ value: text.trim() }),
  lines: (text) => ({ value: text.split(/\r?\n/).filter((line) => line.trim()) }),
  flag: (text) => ({ value: text === "true" }),
  document: (text) => ({ value: text }),
  listing(text) {
    const kind = kindOf(text);
    const { partitions, qos, associations, user } = slurmListingsIn(kind === "slurm" ? text : "");
    const beside = [
      partitions && "partitions",
      qos && "QOS",
      associations && "associations",
      user && "user",
    ].filter(Boolean);
    const name = DOCUMENT_NAMES[kind] + (beside.length ? `, with its ${beside.join(", ")}` : "");
    return { value: text, note: kind === "unknown" ? "" : `read as ${name}.` };
  },
};

/** @typedef {keyof typeof READERS} Kind */

/** @param {Kind} kind */
export const isDocument = (kind) => kind === "document" || kind === "listing";

/** @param {{key: string, kind: Kind}} field @returns {Read} with no value if the input is empty */
export function readInput({ key, kind }) {
  if (plan.isMissing(key)) {
    throw new Refusal("did not come whole with the link that you opened. Paste or drop it again.", {
      key,
      readings: [{ label: "Go on without it", text: "" }],
    });
  }
  if (!plan.has(key)) return { value: undefined };
  try {
    // A document keeps its first lines, so that the server's line numbers are the user's.
    return READERS[kind](isDocument(kind) ? plan.get(key) : plan.get(key).trim());
  } catch (error) {
    if (error instanceof Refusal) error.key = key;
    throw error;
  }
}
