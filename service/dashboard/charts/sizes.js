// The clients' sizes before and after balancing.
import { largest, number, smallest } from "../base/format.js";
import { chart, legend } from "./chart.js";
import { Plot, bins } from "./plot.js";

const MOST_COLUMNS = 100;

/** @param {number[]} values */
function range(values) {
  const [least, most] = [smallest(values), largest(values)];
  return {
    least,
    most,
    text: least === most ? number(most) : `${number(least)} to ${number(most)}`,
  };
}

/** @param {{rows_before: number, rows_after: number}[]} partitions */
export function sizeChart(partitions) {
  const sorted = [...partitions].sort((a, b) => b.rows_before - a.rows_before);
  const columns = bins(sorted.length, MOST_COLUMNS).map((bin) => ({
    bin,
    before: range(sorted.slice(...bin).map((each) => each.rows_before)),
    after: range(sorted.slice(...bin).map((each) => each.rows_after)),
  }));
  const note =
    columns.length < sorted.length
      ? `A column stands for about ${number(Math.round(sorted.length / columns.length))} clients. ` +
        "It is solid up to the smallest of them, and pale up to the largest."
      : "A column is one client.";
  const key = legend(["series-0", "before balancing"], ["series-1", "after"]);
  const max = largest(columns.flatMap(({ before, after }) => [before.most, after.most]));
  return chart({ title: "Sizes before and after balancing", note, key, half: true }, (width) => {
    const plot = new Plot(
      width,
      220,
      { title: "clients, largest first", max: sorted.length, whole: true },
      { title: "rows", max, whole: true },
    );
    for (const { bin, before, after } of columns) {
      const title = `rows: ${before.text}, then ${after.text}`;
      if (before.most > before.least)
        plot.box(bin, [0, before.most], "crisp series-0", title, 0.35);
      plot.box(bin, [0, before.least], "crisp series-0", title);
    }
    plot.curve(
      columns.flatMap(({ bin, after }) => bin.map((at) => [at, after.most])),
      "series-1",
    );
    return plot;
  });
}
