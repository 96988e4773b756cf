// Keeps the plan through Back, Forward and a reload.
//
// Each entry of the browser's history names a view and the id of a plan. Moving between entries of
// one plan changes only the view, so the edits stay. The plan in use is also in the tab's storage,
// which has room for listings that a link must leave out. An unknown plan is read from its link.
import { LINK_VERSION, readLink, upgrade, writeLink } from "./link.js";
import { plan, planEvents } from "./store.js";

const STORAGE_KEY = "fedplan-plan";
// Browsers refuse a page that rewrites its URL some ten times a second for long.
const LINK_PAUSE_MS = 120;

let planId = "";
let linkTimer = 0;
/** @typedef {{edits: import("./store.js").Edits, notices: string[]}} Opened */
/** The plans that this page has left, by id. @type {Map<string, Opened>} */
const leftPlans = new Map();

/** Sends "open" when another view or plan is to be shown, and "link" when the URL has changed. */
export const sessionEvents = new EventTarget();

export const session = {
  view: "",
  /** What the user should know about the link that the plan came from. @type {string[]} */
  notices: [],
  /** The inputs that the URL has no room for. @type {string[]} */
  leftOut: [],
};

const opened = () => ({ edits: plan.edits(), notices: session.notices });

function store() {
  try {
    sessionStorage.setItem(
      STORAGE_KEY,
      JSON.stringify({ planId, version: LINK_VERSION, ...opened() }),
    );
  } catch {
    // The plan is larger than the storage. A reload then reads the link, which names what it lacks.
    sessionStorage.removeItem(STORAGE_KEY);
  }
}

/** A tab may be reloaded after its server was upgraded. Release 0.2.0 stored no version.
 * @param {string | undefined} id @returns {Opened | undefined} */
function storedPlan(id) {
  const stored = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
  if (!stored || stored.planId !== id) return undefined;
  return stored.version === LINK_VERSION
    ? stored
    : upgrade(session.view, stored.edits, stored.version ?? 2);
}

/** @param {"pushState" | "replaceState"} method */
function updateUrl(method) {
  clearTimeout(linkTimer);
  const { link, leftOut } = writeLink(session.view, plan.edits());
  history[method]({ planId }, "", link);
  session.leftOut = leftOut;
  sessionEvents.dispatchEvent(new Event("link"));
}

/** @param {Opened} next */
function beginPlan({ edits, notices }, id = String(Math.random())) {
  leftPlans.set(planId, opened());
  planId = id;
  session.notices = notices;
  plan.replace(edits);
  store();
}

function followHistory() {
  const { view, ...linked } = readLink(location.hash);
  const wantedId = history.state?.planId;
  session.view = view;
  if (wantedId !== planId) {
    beginPlan(leftPlans.get(wantedId) ?? storedPlan(wantedId) ?? linked, wantedId);
  }
  updateUrl("replaceState");
  sessionEvents.dispatchEvent(new Event("open"));
}

/** @param {string} view */
export function goTo(view) {
  if (view === session.view) return;
  updateUrl("replaceState");
  session.view = view;
  updateUrl("pushState");
  sessionEvents.dispatchEvent(new Event("open"));
}

/** The plan before it stays one step back in the history. */
export function resetPlan() {
  updateUrl("replaceState");
  beginPlan({ edits: { typed: {}, missing: [] }, notices: [] });
  updateUrl("pushState");
  sessionEvents.dispatchEvent(new Event("open"));
}

export function dismissNotices() {
  session.notices = [];
  store();
}

export function startSession() {
  addEventListener("popstate", followHistory);
  planEvents.addEventListener("edit", () => {
    store();
    clearTimeout(linkTimer);
    linkTimer = setTimeout(() => updateUrl("replaceState"), LINK_PAUSE_MS);
  });
  followHistory();
}
