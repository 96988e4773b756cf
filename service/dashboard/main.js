// Shows the view that the URL names.
import { askText, token } from "./api.js";
import { html, part, saveFile } from "./dom.js";
import { Panel } from "./panel.js";
import { linkWith, loadState, page } from "./state.js";
import { allocation } from "./view-allocation.js";
import { cluster } from "./view-cluster.js";
import { data } from "./view-data.js";
import { delays } from "./view-delays.js";
import { forecast } from "./view-forecast.js";
import { stats } from "./view-stats.js";

const views = [cluster, data, delays, forecast, allocation, stats];
const tabs = views.map(({ title }) => html("a", {}, title));

function openView() {
  const current = views.find(({ inputs }) => inputs.view === page.get("view")) ?? cluster;
  views.forEach((view, i) => {
    tabs[i].href = linkWith({ view: view.inputs.view });
    tabs[i].ariaCurrent = view === current ? "page" : null;
  });
  document.title = `${current.title} · fedplan`;
  return new Panel(current);
}

loadState();
let panel = openView();

addEventListener("popstate", () => {
  panel.stop();
  loadState();
  panel = openView();
});

part("nav").append(...tabs);
views.forEach(({ inputs: { view } }, i) => {
  tabs[i].addEventListener("pointerdown", () => (tabs[i].href = linkWith({ view })));
  // Following the link would load the state from it, and lose a listing too long to be there.
  tabs[i].addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    panel.stop();
    page.set("view", view);
    history.pushState(null, "", linkWith());
    panel = openView();
  });
});

part("#access").addEventListener("submit", (event) => event.preventDefault());
const tokenInput = /** @type {HTMLInputElement} */ (part("#token"));
tokenInput.addEventListener("input", () => {
  token.set(tokenInput.value);
  panel.updateIn(300);
});

// A plain link cannot carry the token.
part("#reference").addEventListener("click", (event) => {
  if (!token.get()) return;
  event.preventDefault();
  askText({ path: "openapi.yaml" }).then(
    (text) => saveFile("openapi.yaml", text),
    (error) => panel.fail(error),
  );
});

addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  for (const file of event.dataTransfer?.files ?? []) {
    event.preventDefault();
    panel.drop(file);
  }
});
