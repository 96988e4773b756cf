// Tells which tool a pasted or dropped text came from. What it says is for the server to read.
import { jsonStart, jsonTexts, tryJson } from "./json.js";
import { remembering } from "./remember.js";

export const DOCUMENT_NAMES = {
  ray: "Ray's nodes",
  kubernetes: "the nodes of Kubernetes",
  pods: "the running pods of Kubernetes",
  quotas: "the quotas of Kubernetes",
  pod: "a pod",
  kuberay: "a KubeRay manifest",
  slurm: "Slurm's nodes",
  partitions: "Slurm's partitions",
  qos: "Slurm's QOS",
  associations: "Slurm's associations",
  user: "a user of Slurm",
  nvidia_smi: "nvidia-smi's list of GPUs",
  trace: "a trace",
  delays: "a table of delays",
  empty: "an empty list",
  broken: "JSON that is broken or cut short",
  unknown: "text of an unknown kind",
};

/** @typedef {keyof typeof DOCUMENT_NAMES} DocumentKind */

/** The kinds that list a cluster's nodes. @type {DocumentKind[]} */
export const LISTING_KINDS = ["ray", "kubernetes", "kuberay", "slurm", "nvidia_smi"];

/** The first line of each table that `sacctmgr -P` prints. */
export const SACCTMGR_HEADINGS = {
  qos: /^(?=.*\bName\|)(?=.*\|(Priority|MaxWall|MaxTRES)\b)(?!.*\bAccount\|).*/m,
  associations: /^(?=.*\bAccount\|)(?=.*\bUser\|).*/m,
  user: /^\s*User\|Def Acct.*/m,
};

/** For text that is no JSON. The first that matches counts. @type {[DocumentKind, RegExp][]} */
const SIGNS = [
  ["kuberay", /^[ -]*kind: *["']?Ray(Cluster|Job|Service)\b/m],
  ["pod", /^[ -]*kind: *["']?(Pod|Deployment|Job|StatefulSet)\b/m],
  ["slurm", /NodeName=/],
  ["partitions", /PartitionName=/],
  // The server answers sinfo's table with the command to run in its place.
  ["slurm", /^ *(PARTITION|NODELIST) /m],
  .../** @type {[DocumentKind, RegExp][]} */ (Object.entries(SACCTMGR_HEADINGS)),
  ["nvidia_smi", /\bmemory\.(total|free|used)\b|NVIDIA-SMI|^GPU \d+: /m],
  ["delays", /^\s*"?client"?[,;\t]"?delay_ms\b/],
];

/** A trimmed listing has no `kind`, so its members count too.
 * @param {any} object @param {boolean} isListed @returns {DocumentKind} */
function kindOfObject(object, isListed) {
  const has = (/** @type {string[]} */ ...names) => names.some((name) => object?.[name]);
  const { kind, spec, status } = object ?? {};
  if (object?.round !== undefined && has("phase")) return "trace";
  if (kind === "Node" || status?.allocatable) return "kubernetes";
  if (kind === "ResourceQuota" || status?.hard || spec?.hard) return "quotas";
  if (["RayCluster", "RayJob", "RayService"].includes(kind)) return "kuberay";
  if (kind === "Pod" || spec?.containers || spec?.nodeName) return isListed ? "pods" : "pod";
  if (spec?.template) return "pod";
  if (has("Resources", "resources_total", "NodeID", "node_id", "NodeName", "node_name"))
    return "ray";
  // Ray's dashboard wraps its listing, and its errors.
  return typeof object?.result === "boolean" || object?.data?.result ? "ray" : "unknown";
}

/** The API server names its lists, and kubectl calls each of them "List".
 * @type {Map<unknown, DocumentKind>} */
const LIST_KINDS = new Map([
  ["NodeList", "kubernetes"],
  ["PodList", "pods"],
  ["ResourceQuotaList", "quotas"],
]);

/** @param {any} value @returns {DocumentKind} */
function kindOfJson(value) {
  const items = value.items ?? value;
  if (!Array.isArray(items)) return kindOfObject(value, false);
  const kinds = items.map((item) => kindOfObject(item, true));
  const known = LIST_KINDS.get(value.kind) ?? kinds.find((kind) => kind !== "unknown");
  return known ?? (items.length ? "unknown" : "empty");
}

export const kindOf = remembering((text) => {
  const isJson = jsonStart(text) >= 0;
  const [first = ""] = isJson ? jsonTexts(text) : [];
  const value = tryJson(first);
  const parsed = value ? kindOfJson(value) : "unknown";
  // YAML may have JSON inside it, in an annotation that describes an older object.
  const isYaml = /^(apiVersion|kind): /m.test(text);
  if (parsed !== "unknown" && !isYaml) return parsed;
  const signed = SIGNS.find(([, sign]) => sign.test(text))?.[0];
  return signed ?? (isJson && !value ? "broken" : "unknown");
});

/** What the last record of a trace says of its whole run.
 * @type {(trace: string) => {clients?: unknown, rounds?: unknown}} */
export const runOfTrace = remembering((trace) => {
  const last = tryJson([...jsonTexts(trace)].at(-1) ?? "");
  const { clients, rounds } = [last].flat().at(-1) ?? {};
  return { clients, rounds };
});

/** Windows PowerShell redirects output as UTF-16.
 * @param {File} file */
export async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
