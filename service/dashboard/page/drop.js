// A file that is dropped on the page goes to the input that takes its kind.
import { kindOf, textOf } from "../input/documents.js";
import { goTo, session } from "../plan/session.js";
import { plan } from "../plan/store.js";
import { notify } from "./notice.js";

// Far above the largest body that a server takes by default, and well below what stalls a tab.
const LARGEST_FILE_BYTES = 2 ** 27;

/** @type {Record<import("../input/documents.js").DocumentKind, string | undefined>} */
const KEYS = {
  ray: "cluster/listing",
  kubernetes: "cluster/listing",
  kuberay: "cluster/listing",
  slurm: "cluster/listing",
  nvidia_smi: "cluster/listing",
  pods: "cluster/pods",
  quotas: "cluster/quotas",
  pod: "cluster/pod",
  partitions: "cluster/partitions",
  trace: "forecast/pilot",
  unknown: undefined,
};

/** @param {string} text @param {string} key */
function take(text, key) {
  const isOffer = session.view === "choose" && ["slurm", "partitions"].includes(kindOf(text));
  plan.edit({ [key]: text, ...(isOffer ? { "choose/offer": "slurm" } : {}) });
  if (!isOffer) goTo(key.split("/")[0]);
}

/** @param {File} file @param {string | undefined} targetKey of the text area that it fell on */
async function drop(file, targetKey) {
  if (file.size > LARGEST_FILE_BYTES) return notify(`${file.name} is over the limit of 128 MiB.`);
  const text = await textOf(file).catch(() => "");
  if (!text.trim()) return notify(`${file.name} is empty, or cannot be read.`);
  const key = (targetKey !== "cluster/listing" && targetKey) || (KEYS[kindOf(text)] ?? targetKey);
  if (key) take(text, key);
  else notify(`${file.name} is no cluster's listing and no trace. Drop a list on its own field.`);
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
}
