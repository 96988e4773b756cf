// Links from release 0.1.0, which have no version. They hold what differed from that release's
// example, and their text was read by looser rules. Both are written out here, so that such a link
// opens the plan that its sender saw. The result is a link of version 2.

/** Where that example differs from today's. */
const RELEASED_EXAMPLE = {
  "cluster/client/num_gpus": "0.2",
  "forecast/workers": "8",
  "forecast/cost/overhead_ms": "800ms",
  "forecast/cost/per_row_ms": "12ms",
  "forecast/training/clients_per_round": "30",
  "forecast/training/over_selection": "1.2",
  "forecast/training/server_ms": "1.5s",
  "forecast/training/concurrency": "30",
  "forecast/training/buffer": "10",
  "forecast/training/dropout": "0.05",
};

/** Three views each had a client count. */
const RELEASED_CLIENTS = { cluster: "100", data: "100", delays: "1000" };
const LIST_KEY = /^(data\/class_counts|delays\/samples_ms|allocation\/groups\/\d+\/shares)$/;

/** Keeps the count that the link's own view showed.
 * @param {string} view @param {Record<string, string>} typed @returns {string[]} notices */
function mergeClientCounts(view, typed) {
  const counts = Object.entries(RELEASED_CLIENTS).map(([name, example]) => ({
    name,
    count: typed[`${name}/clients`] ?? example,
    wasTyped: `${name}/clients` in typed,
  }));
  const shownBy = view === "forecast" ? "data" : view;
  const kept =
    counts.find(({ name }) => name === shownBy) ??
    counts.find(({ wasTyped }) => wasTyped) ??
    counts[0];
  typed["plan/clients"] = kept.count;
  for (const { name } of counts) delete typed[`${name}/clients`];
  return counts
    .filter(({ count, wasTyped }) => wasTyped && count !== kept.count)
    .map(
      ({ name, count }) =>
        `Its ${name} view had ${count} client${count === "1" ? "" : "s"}. Now all have ${kept.count}.`,
    );
}

/** A class with no name had its number, and a repeated name had the number added.
 * @param {string} text @param {number} classes */
function nameEachClass(text, classes) {
  const given = text.split(",").map((name) => name.trim());
  const names = new Set();
  for (let i = 0; i < classes; i++)
    names.add(names.has(given[i]) ? `${given[i]} (${i})` : given[i] || String(i));
  return [...names].join(", ");
}

/** @param {string} view @param {Record<string, string>} linked */
export function upgradeFromV1(view, linked) {
  /** @type {Record<string, string>} */
  const typed = { ...RELEASED_EXAMPLE, ...linked };
  const notices = [
    "This link is from an earlier release. What its example filled in, such as the workers and " +
      "dropout in Forecast, is kept as if typed.",
    ...mergeClientCounts(view, typed),
  ];
  // Each comma in a list stood between two numbers.
  for (const key of Object.keys(typed).filter((each) => LIST_KEY.test(each)))
    typed[key] = typed[key].replace(/[\s,;[\]]+/g, " ").trim();
  if (typed["data/names"]?.trim()) {
    const classes = typed["data/class_counts"]?.split(" ").length ?? 10;
    typed["data/names"] = nameEachClass(typed["data/names"], classes);
  }
  // Pods counted only beside the nodes of Kubernetes, and were hidden without a listing.
  if (!/"(items|kind)"/.test(typed["cluster/listing"] ?? "")) delete typed["cluster/pods"];
  // With no workers typed, Forecast took all that the cluster holds, and knew nothing of Flower.
  if (!typed["forecast/workers"].trim() && view !== "cluster") typed["plan/runner"] = "plain";
  return { typed, notices };
}
