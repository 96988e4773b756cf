// The names in a listing that get fields of their own, and the listings that one text holds.
import { SACCTMGR_HEADINGS, kindOf } from "../base/documents.js";
import { remembering } from "../base/remember.js";

/** @param {string[]} names */
const distinct = (names) => [...new Set(names)].sort();

/** @param {string} text @param {RegExp} pattern whose first group is wanted */
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** @param {string} listing */
function slurmGpus(listing) {
  const nodes = listing
    .split("NodeName=")
    .slice(1)
    .map((record) => {
      const entries = (/\bGres=(\S*)/.exec(record)?.[1] ?? "").replace(/\(.*?\)/g, "").split(",");
      // Such as gpu:a100:4, or gpu:4.
      const gpus = entries.map((entry) => entry.split(":")).filter(([name]) => name === "gpu");
      const types = gpus.map((parts) =>
        parts.length > 2 || /\D/.test(parts[1] ?? "") ? parts[1] : "",
      );
      return { name: /^\S*/.exec(record)?.[0] ?? "", types };
    });
  return {
    types: distinct(nodes.flatMap(({ types }) => types).filter(Boolean)),
    untypedNodes: nodes
      .filter(({ types }) => types.length && !types.some(Boolean))
      .map(({ name }) => name),
  };
}

/** The types of GPU that Slurm lists, and the nodes whose GPUs have no type. */
export const gpusOf = remembering((listing) =>
  kindOf(listing) === "slurm" ? slurmGpus(listing) : { types: [], untypedNodes: [] },
);

/** The partitions that Slurm's nodes are in. */
export const partitionsOf = remembering((listing) =>
  distinct(found(listing, /\bPartitions=(\S+)/g).flatMap((names) => names.split(","))),
);

/** @param {string} text @param {RegExp} heading */
function tableUnder(text, heading) {
  const start = text.search(heading);
  if (start < 0) return undefined;
  const [first, ...rest] = text.slice(start).trimStart().split("\n");
  const isHeading = (/** @type {string} */ line) =>
    Object.values(SACCTMGR_HEADINGS).some((each) => each.test(line));
  const width = first.split("|").length;
  const end = rest.findIndex((line) => line.split("|").length !== width || isHeading(line));
  return [first, ...(end < 0 ? rest : rest.slice(0, end))].join("\n");
}

/** A terminal's whole screen may be pasted as the nodes. The server tells nodes from partitions, but
 * sacctmgr's tables must come out. Their lines stay, empty, so that line numbers are the user's. */
export const slurmListingsIn = remembering((text) => {
  const tables = {
    qos: tableUnder(text, SACCTMGR_HEADINGS.qos),
    associations: tableUnder(text, SACCTMGR_HEADINGS.associations),
    user: tableUnder(text, SACCTMGR_HEADINGS.user),
  };
  let nodes = text;
  for (const table of Object.values(tables)) {
    if (table) nodes = nodes.replace(table, table.replace(/.+/g, ""));
  }
  return { nodes, partitions: nodes.includes("PartitionName=") ? nodes : undefined, ...tables };
});
