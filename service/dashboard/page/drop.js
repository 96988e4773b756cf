// A file that is dropped on the page, or text that is pasted outside any field, goes to the input
// that takes its kind.
import { DOCUMENT_NAMES, kindOf, textOf } from "../base/documents.js";
import { button } from "../base/dom.js";
import { clip } from "../base/format.js";
import { nodeRows } from "../forms/cluster.js";
import { LISTING } from "../forms/listing.js";
import { allFields } from "../forms/places.js";
import { EXAMPLE } from "../plan/example.js";
import { goTo, session } from "../plan/session.js";
import { plan } from "../plan/store.js";
import { notify, offerUndo } from "./notice.js";

/** @typedef {import("../base/documents.js").DocumentKind} DocumentKind */

// Far above the largest body that a server takes by default, and well below what stalls a tab.
const LARGEST_FILE_BYTES = 2 ** 27;
const MOST_OFFERED_NODES = 6;

/** @type {Partial<Record<DocumentKind, string>>} */
const KEYS = {
  ray: LISTING,
  kubernetes: LISTING,
  kuberay: LISTING,
  slurm: LISTING,
  nvidia_smi: LISTING,
  pods: "cluster/pods",
  quotas: "cluster/quotas",
  pod: "cluster/pod",
  partitions: "cluster/partitions",
  qos: "choose/slurm/qos",
  associations: "choose/slurm/associations",
  user: "choose/slurm/user",
  trace: "forecast/pilot",
  delays: "delays/samples_ms",
};

/** The other inputs that must change for the text to count.
 * @param {string} text @param {string} key @param {string} view @returns {Record<string, string>} */
function changesBeside(text, key, view) {
  if (
    view === "choose" &&
    ["slurm", "partitions", "qos", "associations", "user"].includes(kindOf(text))
  )
    return { "choose/offer": "slurm" };
  if (key !== KEYS.delays || kindOf(text) !== "delays") return {};
  const clients = String(text.trim().split("\n").length - 1);
  return {
    "delays/type": "list",
    ...(plan.isTyped("plan/clients") ? {} : { "plan/clients": clients }),
  };
}

/** The view that shows the field. Choose shows Slurm's listings, and answers from a trace.
 * @param {string} text @param {string} key */
function viewFor(text, key) {
  const staysOnChoose =
    session.view === "choose" && ["slurm", "partitions", "trace"].includes(kindOf(text));
  return staysOnChoose ? "choose" : key.split("/")[0];
}

/** @param {string} name of the file @param {string} text @param {string} key */
function take(name, text, key) {
  const view = viewFor(text, key);
  const examples = Object.keys(EXAMPLE).filter(plan.isExample);
  const hadText = plan.isTyped(key);
  const setsNodesAside = key === LISTING && !hadText && hasOwnNodes();
  plan.edit({ [key]: text, ...changesBeside(text, key, view) });
  goTo(view);
  document.querySelector(`[data-key="${key}"]`)?.closest("details")?.setAttribute("open", "");
  const label = allFields().find(({ field }) => field.key === key)?.field.label;
  const effects = [
    `${name} ${hadText ? "replaced the text" : "is now"} in “${label}”.`,
    setsNodesAside && "The nodes that you typed come back when it is cleared.",
    examples.some(plan.isReplaced) && "The example's values gave way to it, and yours stay.",
  ];
  offerUndo(effects.filter(Boolean).join(" "));
}

function hasOwnNodes() {
  return (
    nodeRows().length > 0 &&
    Object.keys(plan.edits().typed).some((key) => key.startsWith("cluster/nodes"))
  );
}

/** nvidia-smi lists only GPUs, so it adds to a node that was typed, and does not replace it.
 * @param {string} name @param {string} text */
function takeGpus(name, text) {
  const rows = nodeRows();
  if (rows.length === 1) return take(name, text, `${rows[0]}/nvidia_smi`);
  const nodes = rows
    .slice(0, MOST_OFFERED_NODES)
    .map((row, i) =>
      button(clip(plan.get(`${row}/name`), 20) || `Node ${i + 1}`, () =>
        take(name, text, `${row}/nvidia_smi`),
      ),
    );
  const own = button("The machine that fedplan runs on", () => take(name, text, LISTING));
  notify(`Whose GPUs does ${name} list?`, ...nodes, own);
}

/** @param {string} name @param {string} text
 * @param {string | undefined} targetKey of the text area that it fell on */
function place(name, text, targetKey) {
  const kind = kindOf(text);
  if (kind === "nvidia_smi" && targetKey?.endsWith("/nvidia_smi"))
    return take(name, text, targetKey);
  if (kind === "nvidia_smi" && !targetKey && !plan.has(LISTING) && hasOwnNodes())
    return takeGpus(name, text);
  // Only a known listing may replace the nodes.
  const key = KEYS[kind] ?? (targetKey === LISTING ? undefined : targetKey);
  if (key) return take(name, text, key);
  const what = kind === "unknown" ? "no cluster's listing and no trace" : DOCUMENT_NAMES[kind];
  notify(`${name} is ${what}, so nothing was changed. Drop a list on its own field.`);
}

/** @param {File} file @param {string | undefined} targetKey */
async function drop(file, targetKey) {
  if (file.size > LARGEST_FILE_BYTES) return notify(`${file.name} is over the limit of 128 MiB.`);
  const text = await textOf(file).catch(() => "");
  if (text.trim()) place(file.name, text, targetKey);
  else notify(`${file.name} is empty, or cannot be read.`);
}

export function watchDrops() {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const { target } = event;
    for (const file of event.dataTransfer?.files ?? []) {
      event.preventDefault();
      drop(file, target instanceof HTMLTextAreaElement ? target.dataset.key : undefined);
    }
  });
  addEventListener("paste", ({ clipboardData }) => {
    const text = clipboardData?.getData("text/plain");
    if (
      text?.trim() &&
      !document.activeElement?.matches("input[type=text], input[type=password], textarea")
    )
      place("The pasted text", text, undefined);
  });
}
