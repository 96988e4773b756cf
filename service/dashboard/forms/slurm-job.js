// The sections of Choose that are for Slurm: its listings, limits and prices, and the job's script.
import { stepFor } from "../base/pointer.js";
import { MOST_ROWS, is } from "../input/fields.js";
import { partitionsOf } from "../input/listings.js";
import { plan } from "../plan/store.js";
import { LISTING, gpuTypes, listingFields, listingKind } from "./listing.js";

/** @typedef {import("../input/fields.js").FieldSpec} FieldSpec */

const ASSOCIATION_COLUMNS =
  "Cluster,Account,User,Partition,ParentName,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins," +
  "GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS";

export const offersSlurm = is("choose/offer", "slurm");

/** @param {string} name of a GPU type or a partition @param {string} where @returns {FieldSpec[]} */
function priceAndSpeed(name, where) {
  return [
    { at: `/prices/${stepFor(name)}`, label: `Price ${where}`, kind: "number" },
    { at: `/speeds/${stepFor(name)}`, label: `Speed ${where}`, kind: "number", placeholder: "1" },
  ];
}

/** @type {import("../input/fields.js").Section[]} */
export const SLURM_SECTIONS = [
  {
    title: "Slurm's nodes",
    hint: "Paste what these commands print, in one text or each in its field, or drop the files on the page.",
    when: offersSlurm,
    get fields() {
      return listingFields("scontrol show nodes\nscontrol show partitions", () =>
        plan.has(LISTING),
      );
    },
  },
  {
    title: "Prices and speeds",
    hint: "A price is for one hour of a GPU, or of a CPU if the client has no GPU. Once one is given, what has none is left out.",
    folded: true,
    when: () => offersSlurm() && listingKind() === "slurm",
    get fields() {
      const types = gpuTypes();
      const partitions = partitionsOf(plan.get(LISTING)).filter((name) => !types.includes(name));
      return [
        ...types.flatMap((type) => priceAndSpeed(type, `of ${type}`)),
        ...partitions.slice(0, MOST_ROWS).flatMap((name) => priceAndSpeed(name, `in ${name}`)),
      ];
    },
  },
  {
    title: "Your account and its limits",
    folded: true,
    when: offersSlurm,
    fields: [
      {
        at: "/slurm/qos",
        label: "The list of QOS",
        kind: "document",
        placeholder: "sacctmgr -P show qos",
      },
      {
        at: "/slurm/associations",
        label: "Associations",
        kind: "document",
        placeholder: "sacctmgr -P show assoc format=…",
        note: () =>
          plan.has("choose/slurm/associations") ? "" : `The format is ${ASSOCIATION_COLUMNS}`,
      },
      {
        at: "/slurm/user",
        label: "User",
        kind: "document",
        placeholder: "sacctmgr -P show user $USER",
      },
      { at: "/slurm/account", label: "Account", kind: "text", placeholder: "any of yours" },
      { at: "/slurm/use_qos", label: "QOS", kind: "text", placeholder: "any of yours" },
      { at: "/slurm/cluster", label: "Cluster's name", kind: "text", placeholder: "the only one" },
    ],
  },
  {
    title: "The job",
    folded: true,
    when: offersSlurm,
    fields: [
      { at: "/max_time_ms", label: "Longest job", kind: "time", placeholder: "the limit" },
      { at: "/time_margin", label: "Margin of time", kind: "share", placeholder: "20%" },
      { at: "/resume", label: "The app can resume from a checkpoint", kind: "flag" },
      { at: "/sbatch", label: "Options for sbatch", kind: "lines", placeholder: "--mail-type=END" },
    ],
  },
];
