// The Delays view's inputs.
import { CLIENTS, is } from "../input/fields.js";
import { plan } from "../plan/store.js";

const type = (/** @type {string[]} */ ...names) => is("delays/type", ...names);

/** Groups are dealt out in order, unless Forecast draws a delay for each job. */
const isDrawn = () =>
  type("delay-groups")() ? plan.has("forecast/delays/redraw") : !type("list", "none")();

/** @type {import("../input/fields.js").FormSpec} */
export const delaysForm = {
  name: "delays",
  title: "Delays",
  sections: [
    {
      title: "Delays",
      hint: "Times are such as 250ms, 2s or 1.5 min.",
      fields: [
        {
          at: "/type",
          label: "Distribution",
          kind: "text",
          size: "wide",
          choices: [
            "lognormal",
            "delay-groups",
            "uniform",
            "normal",
            "half-normal",
            "exponential",
            "pareto",
            ["trace", "drawn from measurements"],
            ["list", "listed for each client"],
            "none",
          ],
        },
        { at: "/median_ms", label: "Median", kind: "time", when: type("lognormal") },
        { at: "/sigma", label: "Sigma", kind: "number", when: type("lognormal") },
        { at: "/min_ms", label: "Least", kind: "time", when: type("uniform", "pareto") },
        { at: "/max_ms", label: "Most", kind: "time", when: type("uniform") },
        { at: "/alpha", label: "Alpha", kind: "number", when: type("pareto") },
        { at: "/mean_ms", label: "Mean", kind: "time", when: type("normal", "exponential") },
        { at: "/stddev_ms", label: "Deviation", kind: "time", when: type("normal") },
        { at: "/scale_ms", label: "Scale", kind: "time", when: type("half-normal") },
        {
          at: "/samples_ms",
          label: "Measurements (ms)",
          kind: "times",
          when: type("trace", "list"),
        },
        { at: "/cap_ms", label: "Cap", kind: "time", placeholder: "none" },
        CLIENTS,
        { at: "/seed", label: "Seed", kind: "count", placeholder: "0", when: isDrawn },
      ],
    },
    {
      title: "Groups",
      rows: { at: "/groups", noun: "group" },
      when: type("delay-groups"),
      fields: [
        { at: "/fraction", label: "Fraction of clients", kind: "share" },
        { at: "/delay_ms", label: "Delay", kind: "time" },
      ],
    },
  ],
};
