// Starts the page, and shows the view that the URL names.
import { askText, token } from "./base/api.js";
import { button, html, part, saveFile } from "./base/dom.js";
import { watchToken } from "./page/access.js";
import { watchDrops } from "./page/drop.js";
import { clearNotice, notify } from "./page/notice.js";
import { Panel, TYPING_PAUSE_MS } from "./page/panel.js";
import {
  dismissNotices,
  goTo,
  resetPlan,
  session,
  sessionEvents,
  startSession,
} from "./plan/session.js";
import { plan, planEvents } from "./plan/store.js";
import { allocation } from "./views/allocation.js";
import { choose } from "./views/choose.js";
import { cluster } from "./views/cluster.js";
import { data } from "./views/data.js";
import { delays } from "./views/delays.js";
import { forecast } from "./views/forecast.js";
import { stats } from "./views/stats.js";

const TOKEN_PAUSE_MS = 300;
const VIEWS = [cluster, data, delays, forecast, choose, allocation, stats];

/** @type {Panel | undefined} */
let panel;

const tabs = VIEWS.map(({ form }) => {
  const tab = html("a", {}, form.title);
  tab.addEventListener("click", (event) => {
    // With a key held, the link opens the plan in another tab.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(form.name);
  });
  return tab;
});

function showLinkNotices() {
  const dismiss = () => {
    dismissNotices();
    showLinkNotices();
  };
  part("#about-link").hidden = session.notices.length === 0;
  part("#about-link").replaceChildren(
    `${session.notices.join(" ")} `,
    button("Dismiss", dismiss, { class: "link" }),
  );
}

function showUndo() {
  part("#undo").toggleAttribute("disabled", !plan.canUndo());
}

function openView() {
  const current = VIEWS.find(({ form }) => form.name === session.view) ?? cluster;
  if (session.view !== current.form.name && !session.notices.length)
    session.notices = ["This link names no view, so it may be cut short."];
  session.view = current.form.name;
  VIEWS.forEach((view, i) => (tabs[i].ariaCurrent = view === current ? "page" : null));
  document.title = `${current.form.title} · fedplan`;
  clearNotice();
  showUndo();
  showLinkNotices();
  panel?.stop();
  panel = new Panel(current);
}

sessionEvents.addEventListener("open", openView);
sessionEvents.addEventListener("link", () => {
  const inputs = location.hash.replace(/^#view=[^&]*/, "");
  VIEWS.forEach(({ form }, i) => (tabs[i].href = `#view=${form.name}${inputs}`));
  panel?.form.refresh();
});
planEvents.addEventListener("edit", () => {
  clearNotice();
  showUndo();
  panel?.form.refresh();
  panel?.updateIn(TYPING_PAUSE_MS);
});

part("nav").append(...tabs);
part("#undo").addEventListener("click", plan.undo);
part("#reset").addEventListener("click", () => {
  resetPlan();
  notify("The plan is the example again. The browser's Back brings yours back.");
});
// A plain link cannot carry the token.
part("#reference").addEventListener("click", (event) => {
  if (!token.get()) return;
  event.preventDefault();
  askText({ path: "openapi.yaml" }).then(
    (text) => saveFile("openapi.yaml", text),
    (error) => notify(error.message),
  );
});
watchToken(() => panel?.updateIn(TOKEN_PAUSE_MS));
watchDrops();
startSession();
