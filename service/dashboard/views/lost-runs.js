// Tells a run that is gone from one that never reported. The server cannot, once it has restarted.
import { clip } from "../base/format.js";

const CAUSE =
  "A server that keeps its runs in memory loses them when it restarts; with Redis it keeps them.";

/** When the totals of each run that this page has shown with reports began.
 * @type {Map<string, string>} */
const seenSince = new Map();
/** The named runs that have been in the list. @type {Set<string>} */
const listed = new Set();

/** @param {string} run @param {any} totals of that run @param {string[]} runs all that have reported
 * @returns {import("../base/api.js").Finding[]} */
export function lossOf(run, { since, phases, workers, timings_ms }, runs) {
  const hasReports = phases || workers || Object.values(timings_ms).some(Boolean);
  if (hasReports && !seenSince.has(run)) seenSince.set(run, since);
  const current = new Set(runs);
  for (const name of runs) listed.add(name);
  const gone = [...listed].filter((name) => !current.has(name) && name !== run);

  /** @param {string} message */
  const warning = (message) => [
    { level: /** @type {const} */ ("warning"), message: `${message} ${CAUSE}`, key: "" },
  ];
  // A restart within the second leaves `since` as it was.
  if (seenSince.has(run) && (seenSince.get(run) !== since || !hasReports))
    return warning(
      "This run's earlier reports are gone: fedplan has restarted, or the run was deleted.",
    );
  if (gone.length)
    return warning(
      `fedplan has restarted, or these runs were deleted: ${clip(gone.join(", "), 200)}.`,
    );
  if (run && !since) return warning("No run of this name has reported, or its reports are gone.");
  return [];
}
