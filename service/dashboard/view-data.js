import { ask } from "./api.js";
import { chart, figures, legend, warnings } from "./cards.js";
import { is, requestOf } from "./fields.js";
import { largest, number, sum } from "./format.js";
import { Plot, binName, bins } from "./plot.js";
import { Inputs } from "./state.js";

/** @typedef {{rows: number[], classes: (string | number)[], label_counts: number[][]}} Split */

const inputs = new Inputs("data", {
  "/class_counts": Array(10).fill(5000).join(" "),
  "/clients": "100",
  "/scheme": "dirichlet",
  "/alpha": "0.3",
  "/min_rows": "10",
  "/shards_per_client": "2",
  "/classes": "2",
  "/sigma": "1",
  "/seed": "0",
  "/balance/scheme": "balance-to-avg",
});

/** @type {import("./fields.js").Section[]} */
const sections = [
  {
    title: "The data set",
    fields: [
      { at: "/class_counts", label: "Rows of each class", kind: "numbers", size: "wide" },
      {
        at: "/names",
        label: "Their names, between commas",
        kind: "text",
        size: "wide",
        placeholder: "0, 1, 2, …",
      },
    ],
  },
  {
    title: "The split",
    fields: [
      {
        at: "/scheme",
        label: "Scheme",
        size: "wide",
        choices: [
          "dirichlet",
          "iid",
          "stratified",
          "shards",
          "classes-per-client",
          "sizes",
          "contiguous",
          "round-robin",
        ],
      },
      { at: "/clients", label: "Clients" },
      { at: "/alpha", label: "Alpha (low is skewed)", when: is("/scheme", "dirichlet") },
      { at: "/shards_per_client", label: "Shards a client", when: is("/scheme", "shards") },
      { at: "/classes", label: "Classes a client", when: is("/scheme", "classes-per-client") },
      { at: "/sigma", label: "Spread of sizes (sigma)", when: is("/scheme", "sizes") },
      { at: "/min_rows", label: "Least rows a client" },
      { at: "/seed", label: "Seed" },
      { at: "/equal_sizes", label: "Equal sizes", kind: "flag", when: is("/scheme", "dirichlet") },
    ],
  },
  {
    title: "Balancing",
    fields: [
      {
        at: "/balance/scheme",
        label: "Scheme",
        size: "wide",
        choices: ["keep", "subsample-to-min", "replicate-to-max", "balance-to-avg"],
      },
    ],
  },
];

export function dataRequests() {
  const { balance, names, ...split } = requestOf(sections, inputs);
  if (names && split.class_counts) {
    const labels = String(names)
      .split(",")
      .map((name) => name.trim());
    /** @type {Map<string, unknown>} */
    const counts = new Map();
    split.class_counts.forEach((/** @type {unknown} */ rows, /** @type {number} */ i) =>
      counts.set(counts.has(labels[i]) ? `${labels[i]} (${i})` : labels[i] || String(i), rows),
    );
    split.class_counts = Object.fromEntries(counts);
  }
  return { split, balance };
}

/** @param {Split} split */
function heatMap({ rows, classes, label_counts }) {
  const classBins = bins(classes.length, 30);
  const bands = classBins.map(([first, end]) => `${classes[first]}${end - first > 1 ? " …" : ""}`);
  /** @param {number[]} clientBin */
  const columnOf = ([first, end]) =>
    classBins.map(
      (classBin) =>
        sum(label_counts.slice(first, end).map((counts) => sum(counts.slice(...classBin)))) /
        (end - first),
    );
  const key = legend(["ramp", ""]);
  return chart({ title: "Labels by client", key }, (width) => {
    const clientBins = bins(rows.length, Math.min(width / 2.5, 125));
    const columns = clientBins.map(columnOf);
    const most = largest(columns.flat());
    const plot = new Plot(
      width,
      46 + Math.max(bands.length * 14, 190),
      { title: "client", max: rows.length, whole: true },
      { title: "class", max: bands.length, bands },
    );
    plot.box([0, rows.length], [0, bands.length], "idle", "");
    clientBins.forEach((bin, i) =>
      columns[i].forEach((count, band) => {
        const title = `${binName("client", bin)}, class ${bands[band]}: ${number(count)} rows`;
        if (count > 0)
          plot.box(bin, [band, band + 1], "crisp series-0", title, Math.sqrt(count / most));
      }),
    );
    const binned = clientBins.length < rows.length ? ", as the mean of neighbouring clients" : "";
    key.children[0].textContent = `0 to ${number(most)} rows on a square-root scale${binned}`;
    return plot;
  });
}

/** @param {{rows_before: number, rows_after: number}[]} partitions */
function sizes(partitions) {
  const sorted = [...partitions].sort((a, b) => b.rows_before - a.rows_before);
  const key = legend(["series-0", "before balancing"], ["series-1", "after"]);
  return chart({ title: "Sizes before and after balancing", key }, (width) => {
    const columns = bins(sorted.length, width / 3).map((bin) => {
      const members = sorted.slice(...bin);
      return {
        bin,
        before: sum(members.map((each) => each.rows_before)) / members.length,
        after: sum(members.map((each) => each.rows_after)) / members.length,
      };
    });
    const max = largest(columns.flatMap(({ before, after }) => [before, after]));
    const plot = new Plot(
      width,
      220,
      { title: "clients, largest first", max: sorted.length, whole: true },
      { title: "rows", max, whole: true },
    );
    for (const { bin, before, after } of columns)
      plot.box(bin, [0, before], "seam series-0", `${number(before)} rows, then ${number(after)}`);
    plot.curve(
      columns.flatMap(({ bin, after }) => bin.map((at) => [at, after])),
      "series-1",
    );
    return plot;
  });
}

/** @type {import("./panel.js").View} */
export const data = {
  title: "Data",
  question: "How is the data split, and how skewed is it?",
  inputs,
  sections,
  call: () => ({ path: "v1/partition-split", body: dataRequests().split }),
  fieldFor: (pointer) =>
    ({ "/rows": "/class_counts", "/label_counts": "/clients" })[pointer] ??
    pointer.replace(/^\/rows\/.*/, "/balance/scheme"),

  async draw(signal) {
    const split = await ask(this.call(), signal);
    const balanced = await ask(
      { path: "v1/partition-balance", body: { ...dataRequests().balance, rows: split.rows } },
      signal,
    );
    return [
      figures(
        ["Label skew", number(split.skew.hellinger), "Hellinger distance, 0 to 1"],
        ["Size skew", number(split.skew.gini), "Gini, 0 to 1"],
        [
          "Rows a client",
          `${number(balanced.before.min_rows)} to ${number(balanced.before.max_rows)}`,
          `${number(split.rows_moved)} moved after the draw`,
        ],
        [
          "Balancing",
          `+${number(balanced.rows_added)} −${number(balanced.rows_dropped)}`,
          "rows added and dropped",
        ],
      ),
      ...warnings(split, balanced),
      heatMap(split),
      sizes(balanced.partitions),
    ];
  },
};
