// Says in words what a forecast took from each view.
import { bytes, counted, duration } from "../base/format.js";
import { describeCost } from "../charts/fit.js";
import { clusterForm } from "../forms/cluster.js";
import { dataForm } from "../forms/data.js";
import { delaysForm } from "../forms/delays.js";
import { poolSource } from "../forms/forecast.js";

/** @typedef {import("../page/cards.js").Source} Source */
/** @typedef {Record<string, any>} Json A run-plan request or its reply, as openapi.yaml has them. */

/** @param {Json} run @param {Json} forecast @returns {Source} */
function pool(run, { workers }) {
  const size = counted(workers, "worker");
  if (poolSource() === "typed") return ["Pool", `${size}, as typed here. Cluster's is not used.`];
  if (poolSource() === "trace") return ["Pool", `${size}, as in the trace`];
  return ["Pool", run.flower ? `${size} at once, with Flower's overheads` : size, clusterForm];
}

/** @param {Json} run @param {Json} forecast @returns {Source} */
function clients({ split, balance, clients: typed }, forecast) {
  const count = counted(forecast.clients, "client");
  const balanced = balance ? `, then ${balance.scheme}` : "";
  if (!split)
    return ["Clients", `${count}, ${typed ? "scaled from" : "sized as in"} the trace${balanced}`];
  return ["Clients", `${count}, split by ${split.scheme}${balanced}`, dataForm];
}

/** @param {Json} run @param {Json} forecast @returns {Source} */
function delays(run, forecast) {
  const { type, sleep } = run.delays;
  if (type === "none") return ["Delays", "none", delaysForm];
  const clocks = sleep ? "both clocks" : "the device clock only";
  return [
    "Delays",
    `${type}, with a median of ${duration(forecast.delays.p50_ms)}, on ${clocks}`,
    delaysForm,
  ];
}

/** @param {Json} run @param {Json} forecast @returns {Source} */
function cost(run, forecast) {
  const fittedTo =
    run.cost?.samples && `, fitted to ${counted(run.cost.samples.length, "timed job")}`;
  const origin = run.pilot ? ", fitted to the trace" : fittedTo;
  return ["Cost", describeCost(forecast.cost) + (origin ?? "")];
}

/** What a trace may have filled in.
 * @param {Json} run @param {Json} forecast @returns {Source} */
function rounds({ training }, { clients_per_round, evaluate, startup_ms }) {
  const parts = [
    training.rounds
      ? `training on ${counted(clients_per_round, "client")}`
      : "none, since it is async",
    evaluate &&
      `evaluation on ${counted(evaluate.clients_per_round, "client")}, at ${describeCost(evaluate.cost)}`,
    startup_ms && `start-up adds ${duration(startup_ms)}`,
  ];
  return ["Rounds", parts.filter(Boolean).join("; ")];
}

/** @param {Json} run @param {Json} forecast @returns {Source[]} */
export function sourcesOf(run, forecast) {
  const sources = [pool, clients, delays, cost].map((describe) => describe(run, forecast));
  if (run.pilot || forecast.evaluate) sources.push(rounds(run, forecast));
  const traffic = forecast.traffic_bytes;
  if (traffic) sources.push(["Traffic", `${bytes(traffic.up)} up and ${bytes(traffic.down)} down`]);
  return sources;
}
