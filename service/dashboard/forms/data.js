// The Data view's inputs, and its requests.
import { counted } from "../base/format.js";
import { Refusal } from "../base/refusal.js";
import { CLIENTS, is, requestOf } from "../input/fields.js";
import { plan } from "../plan/store.js";

const scheme = (/** @type {string} */ name) => is("data/scheme", name);

/** It draws the split, and in Forecast the cohorts and dropouts too.
 * @type {import("../input/fields.js").FieldSpec} */
export const SEED = {
  at: "/seed",
  key: "data/seed",
  label: "Seed",
  kind: "count",
  placeholder: "0",
};

/** @type {import("../input/fields.js").FormSpec} */
export const dataForm = {
  name: "data",
  title: "Data",
  sections: [
    {
      title: "The data set",
      fields: [
        { at: "/class_counts", label: "Rows of each class", kind: "counts" },
        { at: "/names", label: "Class names", kind: "names", placeholder: "0, 1, 2, …" },
      ],
    },
    {
      title: "The split",
      fields: [
        {
          at: "/scheme",
          label: "Scheme",
          kind: "text",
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
        CLIENTS,
        { at: "/alpha", label: "Alpha (low is skewed)", kind: "number", when: scheme("dirichlet") },
        {
          at: "/shards_per_client",
          label: "Shards a client",
          kind: "count",
          when: scheme("shards"),
        },
        {
          at: "/classes",
          label: "Classes a client",
          kind: "count",
          when: scheme("classes-per-client"),
        },
        {
          at: "/size_sigma",
          label: "Spread of sizes (sigma)",
          kind: "number",
          placeholder: "equal",
          when: scheme("classes-per-client"),
        },
        {
          at: "/sigma",
          label: "Spread of sizes (sigma)",
          kind: "number",
          when: () => scheme("sizes")() && !plan.has("data/sizes") && !plan.has("data/weights"),
        },
        {
          at: "/weights",
          label: "Relative size of each client",
          kind: "numbers",
          when: scheme("sizes"),
        },
        {
          at: "/sizes",
          label: "Exact rows of each client",
          kind: "counts",
          when: scheme("sizes"),
        },
        { at: "/min_rows", label: "Least rows a client", kind: "count", placeholder: "1" },
        { ...SEED, when: () => !is("data/scheme", "contiguous", "round-robin", "stratified")() },
        { at: "/equal_sizes", label: "Equal sizes", kind: "flag", when: scheme("dirichlet") },
      ],
    },
    {
      title: "Balancing",
      fields: [
        {
          at: "/balance/scheme",
          label: "Way of balancing",
          kind: "text",
          size: "wide",
          choices: ["keep", "subsample-to-min", "replicate-to-max", "balance-to-avg"],
        },
      ],
    },
    {
      title: "A closer look",
      fields: [{ at: "/inspect", label: "Client to inspect", kind: "count", placeholder: "0" }],
    },
  ],
};

/** @type {import("../base/api.js").Origins} */
export const SPLIT_ORIGINS = {
  "": "data",
  "/clients": "plan/clients",
  "/rows": "data/class_counts",
};

/** @param {number[] | undefined} counts @param {string[] | undefined} names */
function classCounts(counts, names) {
  if (!counts) throw new Refusal("is required", { key: "data/class_counts" });
  if (!names) return counts;
  if (names.length !== counts.length) {
    const classes = counted(counts.length, "class", "classes");
    throw new Refusal(`has ${counted(names.length, "name")} for ${classes}: give one for each`, {
      key: "data/names",
    });
  }
  return Object.fromEntries(names.map((name, i) => [name, counts[i]]));
}

/** @returns {{split: Record<string, any>, balance: Record<string, any>}} */
export function dataRequests() {
  const { balance, names, ...split } = requestOf(dataForm, ({ at }) => at !== "/inspect");
  return { split: { ...split, class_counts: classCounts(split.class_counts, names) }, balance };
}
