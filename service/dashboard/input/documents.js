// Tells which tool a pasted or dropped text came from. What it says is for the server to read.
import { Refusal } from "../base/refusal.js";

/**
 * @typedef {"ray" | "kubernetes" | "pods" | "quotas" | "pod" | "kuberay" | "slurm" | "partitions"
 *   | "nvidia_smi" | "trace" | "unknown"} DocumentKind
 */

/** The first that matches counts. @type {[DocumentKind, RegExp][]} */
const SIGNS = [
  ["trace", /^[\s[]*\{(?=[^]{0,400}"round"\s*:)(?=[^]{0,400}"phase"\s*:)/],
  ["pods", /^(?=[^]*"items"\s*:)[^]*("kind":\s*"Pod(List)?"|"nodeName"\s*:)/],
  ["kubernetes", /"kind":\s*"Node(List)?"|"allocatable"\s*:/],
  ["quotas", /"kind":\s*"ResourceQuota(List)?"|"hard"\s*:/],
  ["kuberay", /\bkind"?:\s*["']?Ray(Cluster|Job|Service)\b/],
  ["pod", /\bkind"?:\s*["']?(Pod|Deployment|Job|StatefulSet)\b/],
  ["kubernetes", /"items"\s*:/],
  ["slurm", /\bNodeName=/],
  ["partitions", /\bPartitionName=/],
  // The server answers sinfo's table with the command to run in its place.
  ["slurm", /^ *(PARTITION|NODELIST) /m],
  ["nvidia_smi", /\bmemory\.(total|free|used)\b|NVIDIA-SMI/],
  ["ray", /^[ \t]*[[{]/m],
];

/** @type {Record<DocumentKind, string>} */
export const DOCUMENT_NAMES = {
  ray: "Ray's nodes",
  kubernetes: "the nodes of Kubernetes",
  pods: "the running pods of Kubernetes",
  quotas: "the quotas of Kubernetes",
  pod: "a pod",
  kuberay: "a KubeRay manifest",
  slurm: "Slurm's nodes",
  partitions: "Slurm's partitions",
  nvidia_smi: "nvidia-smi's list of GPUs",
  trace: "a trace",
  unknown: "text of an unknown kind",
};

const MOST_REMEMBERED = 8;

/** The form asks about the same long listings many times for each key that is pressed.
 * @type {Map<string, DocumentKind>} */
const remembered = new Map();

/** @param {string} text */
export function kindOf(text) {
  const kind = remembered.get(text) ?? SIGNS.find(([, sign]) => sign.test(text))?.[0] ?? "unknown";
  if (remembered.size > MOST_REMEMBERED) remembered.clear();
  remembered.set(text, kind);
  return kind;
}

/** A paste from a terminal may have the prompt before and after it.
 * @param {string} text @param {string} key of its input */
export function parseJson(text, key) {
  const start = text.search(/^[ \t\ufeff]*(\{|\[\s*[{\]])/m);
  const end = [...text.matchAll(/[\]}][ \t\r]*$/gm)].at(-1)?.index ?? -1;
  try {
    return JSON.parse(text.slice(Math.max(start, 0), end + 1).trim());
  } catch {
    throw new Refusal("is not JSON, or is cut short. Ask the tool for JSON, and paste all of it.", {
      key,
    });
  }
}

/** Windows PowerShell redirects output as UTF-16.
 * @param {File} file */
export async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
