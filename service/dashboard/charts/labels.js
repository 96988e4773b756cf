// Which client holds which classes. Each cell is one client and one class: a mean over neighbours
// would fill the empty cells that are the picture's point. A larger split is shown a part at a time.
import { button, html, svg } from "../base/dom.js";
import { counted, largest, number, percent, sum } from "../base/format.js";
import { barList } from "./bars.js";
import { chart, legend } from "./chart.js";
import { Plot } from "./plot.js";

/** @typedef {{rows: number[], classes: (string | number)[], label_counts: number[][]}} Split */

const MOST_CLIENTS = 100;
const MOST_CLASSES = 200;
const MOST_BARS = 12;
const SHADES = 12;

/** One path for each shade keeps the page small. Cells lie on whole pixels, which avoids stripes.
 * @param {Plot} plot @param {number[][]} counts @param {number} first the client of `counts[0]`
 * @param {number} most */
function drawCells(plot, counts, first, most) {
  const paths = Array(SHADES).fill("");
  counts.forEach((column, i) => {
    const [left, right] = [first + i, first + i + 1].map((at) => Math.round(plot.x(at)));
    column.forEach((rows, band) => {
      if (rows === 0) return;
      const [top, bottom] = [band, band + 1].map((at) => Math.round(plot.y(at)));
      const shade = Math.ceil(Math.sqrt(rows / most) * SHADES) - 1;
      paths[shade] += `M${left} ${top}H${right}V${bottom}H${left}Z`;
    });
  });
  paths.forEach((d, shade) => {
    const opacity = 0.15 + (0.85 * shade) / (SHADES - 1);
    if (d) plot.marks.push(svg("path", { d, class: "crisp series-0", "fill-opacity": opacity }));
  });
}

/** @param {number} first @param {number} end @param {number} clients
 * @param {(client: number) => void} inspect */
function pager(first, end, clients, inspect) {
  const earlier = button("Earlier clients", () => inspect(first - MOST_CLIENTS), { id: "earlier" });
  const later = button("Later clients", () => inspect(end), { id: "later" });
  earlier.disabled = first === 0;
  later.disabled = end === clients;
  return html("div", { class: "buttons" }, earlier, later);
}

/** @param {Split} split @param {number} inspected @param {(client: number) => void} inspect */
export function heatMap({ rows, classes, label_counts }, inspected, inspect) {
  const first = inspected - (inspected % MOST_CLIENTS);
  const end = Math.min(first + MOST_CLIENTS, rows.length);
  const bands = classes.slice(0, MOST_CLASSES).map(String);
  const counts = label_counts.slice(first, end).map((column) => column.slice(0, MOST_CLASSES));
  const most = largest(counts.map(largest));
  const empty = sum(label_counts.map((column) => column.filter((count) => count === 0).length));
  const note = [
    end - first < rows.length &&
      `Clients ${number(first)} to ${number(end - 1)} of ${number(rows.length)}.`,
    bands.length < classes.length &&
      `The first ${bands.length} of ${number(classes.length)} classes.`,
    `${percent(empty / (rows.length * classes.length))} of all cells are empty.`,
    "Click a column to inspect its client.",
  ];
  const key = legend(["idle", "no rows"], ["ramp", `1 to ${number(most)}, on a square-root scale`]);
  const title = "Labels by client";
  const figure = chart({ title, note: note.filter(Boolean).join(" "), key }, (width) => {
    const plot = new Plot(
      width,
      46 + bands.length * Math.max(Math.floor(220 / bands.length), 3),
      { title: "client", min: first, max: end, whole: true },
      { title: "class", max: bands.length, bands },
    );
    plot.box([first, end], [0, bands.length], "idle", "");
    drawCells(plot, counts, first, most);
    for (let client = first; client < end; client++) {
      const className = client === inspected ? "column chosen" : "column";
      const about = `client ${client}: ${counted(rows[client], "row")}`;
      plot.box([client, client + 1], [0, bands.length], className, about, 0);
      plot.marks.at(-1)?.setAttribute("data-client", String(client));
    }
    return plot;
  });
  figure.onclick = ({ target }) => {
    if (target instanceof SVGElement && target.dataset.client)
      inspect(Number(target.dataset.client));
  };
  if (rows.length > MOST_CLIENTS) figure.append(pager(first, end, rows.length, inspect));
  return figure;
}

/** @param {Split} split @param {number} client */
export function clientChart({ rows, classes, label_counts }, client) {
  const held = label_counts[client]
    .map((value, i) => ({ name: String(classes[i]), value, label: number(value) }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
  const note =
    `${counted(rows[client], "row")}, in ${number(held.length)} of ` +
    `${counted(classes.length, "class", "classes")}.` +
    (held.length > MOST_BARS ? ` These are its ${MOST_BARS} largest.` : "");
  return chart({ title: `Client ${client}`, note, half: true }, (width) =>
    barList(width, { title: "rows", whole: true, names: "class" }, held.slice(0, MOST_BARS)),
  );
}
