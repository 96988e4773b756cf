// The Forecast view's inputs, and the run that they make with those of the other views.
import { originsUnder } from "../base/api.js";
import { CLIENTS, is, partOf, requestOf } from "../input/fields.js";
import { plan } from "../plan/store.js";
import { POOL_ORIGINS, poolRequest, runsFlower } from "./cluster.js";
import { SEED, SPLIT_ORIGINS, dataRequests } from "./data.js";
import { delaysForm } from "./delays.js";
import {
  COHORT,
  EVALUATED,
  MODEL,
  SCALE_COHORT,
  SCALE_ROWS,
  WORKLOAD_ORIGINS,
  hasTrace,
  inRounds,
} from "./workload.js";

const inUpdates = is("forecast/training/mode", "async");
const hasTypedCost = () => !hasTrace() && !plan.has("forecast/cost/samples");

export function poolSource() {
  if (plan.has("forecast/workers")) return "typed";
  return hasTrace() && plan.get("forecast/pool_from") === "trace" ? "trace" : "cluster";
}

/** "data", "trace", or "scaled", which is the trace with the count in Clients. */
const clientSource = () => (hasTrace() ? plan.get("forecast/clients_from") : "data");

/** @type {import("../input/fields.js").FormSpec} */
export const forecastForm = {
  name: "forecast",
  title: "Forecast",
  sections: [
    {
      title: "The cost",
      hint:
        "Type it, paste timed jobs, or drop a pilot run's trace on the page. " +
        "A work factor of 2 stands for twice the local epochs.",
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
        {
          at: "/work",
          label: "Work factor",
          kind: "number",
          placeholder: "1",
        },
        {
          at: "/cost/gpu_share",
          label: "GPU use of a job",
          kind: "share",
          placeholder: "such as 30%",
        },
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
            ["scaled", "the trace"],
            ["trace", "the trace, fixed"],
            ["data", "Data"],
          ],
          when: hasTrace,
        },
        { at: "/workers", label: "Workers", kind: "count", placeholder: "the pool's" },
        { ...CLIENTS, when: () => clientSource() !== "trace" },
        { ...SCALE_ROWS, when: () => clientSource() === "scaled" },
        { ...SCALE_COHORT, when: () => hasTrace() && clientSource() !== "trace" },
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
        { ...COHORT, at: "/training/clients_per_round" },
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
        { ...SEED, when: () => clientSource() === "data" },
      ],
    },
    {
      title: "Evaluation in each round",
      folded: true,
      when: inRounds,
      fields: [
        { at: "/evaluate/cost/overhead_ms", label: "Cost of an evaluation", kind: "time" },
        { at: "/evaluate/cost/per_row_ms", label: "Cost of each row", kind: "time" },
        { ...EVALUATED, at: "/evaluate/clients_per_round" },
      ],
    },
    {
      title: "Shared cores and the network",
      folded: true,
      fields: [
        { at: "/cores", label: "Cores", kind: "number", placeholder: "the pool's" },
        { at: "/cost/cpu_share", label: "CPUs that a job uses", kind: "share" },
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
  ...WORKLOAD_ORIGINS,
  "/evaluate/cost": "forecast/evaluate/cost/overhead_ms",
  "/evaluate/cost/overhead_ms": "forecast/evaluate/cost/overhead_ms",
  "/evaluate/cost/per_row_ms": "forecast/evaluate/cost/per_row_ms",
  "/seed": "data/seed",
  "/balance": "data/balance",
  "/delays": "delays",
  "/delays/sleep": "forecast/delays/sleep",
  "/delays/redraw": "forecast/delays/redraw",
  ...originsUnder("/split", SPLIT_ORIGINS),
  ...originsUnder("/pool", POOL_ORIGINS),
  ...originsUnder("/flower", POOL_ORIGINS),
};

const PAGE_ONLY = ["/pool_from", "/clients_from"];

/** A run-plan request with no pool.
 * @returns {Record<string, any>} */
export function runRequest() {
  const { balanced, clients, ...run } = requestOf(
    forecastForm,
    ({ at }) => !PAGE_ONLY.includes(at) && at !== "/workers",
  );
  // Without a seed of their own the delays would take the run's, and differ from the Delays view's.
  const delays = {
    seed: 0,
    ...requestOf(delaysForm, ({ at }) => at !== "/clients"),
    ...run.delays,
  };
  const balance = balanced ? { scheme: plan.get("data/balance/scheme") } : undefined;
  if (clientSource() === "data") return { ...run, split: dataRequests().split, balance, delays };
  return { ...run, clients: plan.isTyped("plan/clients") ? clients : undefined, balance, delays };
}

/** The members of a run-plan request that give its pool. */
export function poolOfRun() {
  const source = poolSource();
  if (source === "typed") return partOf(forecastForm, "/workers");
  if (source === "trace") return {};
  return runsFlower() ? { flower: poolRequest() } : { pool: poolRequest() };
}
