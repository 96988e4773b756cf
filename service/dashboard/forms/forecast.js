// The Forecast view's inputs, and the run that they make with those of the other views.
import { originsUnder } from "../base/api.js";
import { is, requestOf } from "../input/fields.js";
import { plan } from "../plan/store.js";
import { COHORT, MODEL, POOL_ORIGINS, poolRequest, runsFlower } from "./cluster.js";
import { SPLIT_ORIGINS, dataRequests } from "./data.js";
import { delaysForm } from "./delays.js";

const inRounds = is("forecast/training/mode", "sync");
const inUpdates = is("forecast/training/mode", "async");
const hasTrace = () => plan.has("forecast/pilot");
const hasTypedCost = () => !hasTrace() && !plan.has("forecast/cost/samples");
const cohort = { ...COHORT, at: "/training/clients_per_round" };

export function poolSource() {
  if (plan.has("forecast/workers")) return "typed";
  return hasTrace() && plan.get("forecast/pool_from") === "trace" ? "trace" : "cluster";
}

export function clientSource() {
  return hasTrace() && plan.get("forecast/clients_from") === "trace" ? "trace" : "data";
}

/** @type {import("../input/fields.js").FormSpec} */
export const forecastForm = {
  name: "forecast",
  title: "Forecast",
  sections: [
    {
      title: "The cost",
      hint: "Type it, paste timed jobs, or drop a pilot run's trace on the page.",
      fields: [
        { at: "/cost/overhead_ms", label: "Cost of a job", kind: "time", when: hasTypedCost },
        {
          at: "/cost/per_row_ms",
          label: "Cost of each row",
          kind: "time",
          placeholder: "none",
          when: hasTypedCost,
        },
        {
          at: "/cost/samples",
          label: "Timed jobs",
          kind: "samples",
          placeholder: "rows, then time:  100  2.1s",
          when: () => !hasTrace(),
        },
        { at: "/pilot", label: "Trace", kind: "document", placeholder: "trace.jsonl" },
      ],
    },
    {
      title: "The pool and the clients",
      fields: [
        {
          at: "/pool_from",
          label: "Take the pool from",
          kind: "text",
          choices: [
            ["trace", "the trace"],
            ["cluster", "Cluster"],
          ],
          when: () => hasTrace() && poolSource() !== "typed",
        },
        {
          at: "/clients_from",
          label: "Take the clients from",
          kind: "text",
          choices: [
            ["trace", "the trace"],
            ["data", "Data"],
          ],
          when: hasTrace,
        },
        { at: "/workers", label: "Workers", kind: "count", placeholder: "the pool's" },
        {
          at: "/clients",
          key: "plan/clients",
          label: "Clients",
          kind: "count",
          when: () => clientSource() === "data",
        },
        { at: "/balanced", label: "Balance the data first", kind: "flag" },
        { at: "/delays/sleep", label: "A delay holds its worker", kind: "flag" },
        { at: "/delays/redraw", label: "Draw a new delay for each job", kind: "flag" },
      ],
    },
    {
      title: "Training",
      fields: [
        { at: "/training/mode", label: "Mode", kind: "text", choices: ["sync", "async"] },
        { at: "/training/rounds", label: "Rounds", kind: "count", when: inRounds },
        { ...cohort, when: () => inRounds() && !hasTrace() },
        { ...cohort, placeholder: "the trace's", when: () => inRounds() && hasTrace() },
        { at: "/training/updates", label: "Updates", kind: "count", when: inUpdates },
        {
          at: "/training/concurrency",
          label: "Concurrency",
          kind: "count",
          placeholder: "all",
          when: inUpdates,
        },
        {
          at: "/training/buffer",
          label: "Buffer",
          kind: "count",
          placeholder: "1",
          when: inUpdates,
        },
        { at: "/training/dropout", label: "Dropout", kind: "share", placeholder: "0%" },
        {
          at: "/training/over_selection",
          label: "Over-selection",
          kind: "number",
          placeholder: "1",
          when: inRounds,
        },
        {
          at: "/training/deadline_ms",
          label: "A round's deadline",
          kind: "time",
          placeholder: "none",
          when: inRounds,
        },
        { at: "/training/server_ms", label: "Server's part", kind: "time", when: inRounds },
        {
          at: "/training/order",
          label: "Order",
          kind: "text",
          choices: ["id", "largest-first"],
          when: inRounds,
        },
        { at: "/training/startup_ms", label: "Start-up", kind: "time" },
      ],
    },
    {
      title: "Evaluation in each round",
      folded: true,
      when: inRounds,
      fields: [
        { at: "/evaluate/cost/overhead_ms", label: "Cost of an evaluation", kind: "time" },
        { at: "/evaluate/cost/per_row_ms", label: "Cost of each row", kind: "time" },
        {
          at: "/evaluate/clients_per_round",
          label: "Clients that evaluate",
          kind: "count",
        },
      ],
    },
    {
      title: "Shared cores and the network",
      folded: true,
      fields: [
        { at: "/cores", label: "Cores", kind: "number", placeholder: "the pool's" },
        { at: "/cost/cpu_share", label: "CPUs that a job uses", kind: "number" },
        { ...MODEL, size: "wide" },
        { at: "/network/up_mbps", label: "Upload (Mbit/s)", kind: "number" },
        { at: "/network/down_mbps", label: "Download (Mbit/s)", kind: "number" },
      ],
    },
  ],
};

/** @type {import("../base/api.js").Origins} */
export const RUN_ORIGINS = {
  "": "forecast",
  "/model_bytes": "plan/model_bytes",
  "/evaluate/cost": "forecast/evaluate/cost/overhead_ms",
  "/evaluate/cost/overhead_ms": "forecast/evaluate/cost/overhead_ms",
  "/evaluate/cost/per_row_ms": "forecast/evaluate/cost/per_row_ms",
  "/seed": "data/seed",
  "/balance": "data/balance",
  "/delays": "delays",
  ...originsUnder("/split", SPLIT_ORIGINS),
  ...originsUnder("/pool", POOL_ORIGINS),
  ...originsUnder("/flower", POOL_ORIGINS),
};

const PAGE_ONLY = ["/pool_from", "/clients_from", "/clients"];

/** A run-plan request with no pool.
 * @returns {Record<string, any>} */
export function runRequest() {
  const { balanced, ...run } = requestOf(
    forecastForm,
    ({ at }) => !PAGE_ONLY.includes(at) && at !== "/workers",
  );
  const delays = { ...requestOf(delaysForm, ({ at }) => at !== "/clients"), ...run.delays };
  const balance = balanced ? { scheme: plan.get("data/balance/scheme") } : undefined;
  if (clientSource() === "trace") return { ...run, balance, delays };
  const { split } = dataRequests();
  return { ...run, split, seed: split.seed, balance, delays };
}

/** The members of a run-plan request that give its pool. */
export function poolOfRun() {
  const source = poolSource();
  if (source === "typed") return requestOf(forecastForm, ({ at }) => at === "/workers");
  if (source === "trace") return {};
  return runsFlower() ? { flower: poolRequest() } : { pool: poolRequest() };
}
