// Plots over time. The marks stretch with the page, and the labels are ordinary text.

import { h, svg } from "./dom.js";
import { clock } from "./format.js";

const HEIGHT = 100;

/** @typedef {{ label: string, color: string, of: (point: Tally) => number | null }} Measure */

/** Bars are stacked. @param {Series} series @param {"lines" | "bars"} kind @param {Measure[]} measures @param {(value: number) => string} show */
export function chart({ from, step, points }, kind, measures, show) {
  const rows = points.map((point) => measures.map((measure) => measure.of(point)));
  const heights = rows.map((row) => (kind === "bars" ? sum(row) : Math.max(...row.map((value) => value ?? 0))));
  const highest = Math.max(...heights);
  const top = roundUp(highest);
  const y = (/** @type {number} */ value) => HEIGHT - (value / top) * HEIGHT;
  const marks = measures.map(({ color }, index) =>
    svg("path", { class: `${kind} ${color}`, d: kind === "bars" ? bars(rows, index, y) : line(rows, index, y) }),
  );
  const tip = (/** @type {(number | null)[]} */ row, /** @type {number} */ x) => {
    const values = measures.map(({ label }, index) => `${label}: ${row[index] === null ? "none" : show(row[index])}`);
    return svg(
      "rect",
      { x, width: 1, height: HEIGHT },
      svg("title", {}, [clock(from + x * step), ...values].join("\n")),
    );
  };
  const label = `${measures.map((it) => it.label).join(", ")} over time, at most ${show(highest)}`;
  const frame = {
    viewBox: `0 0 ${points.length} ${HEIGHT}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
  };
  return h(
    "figure.chart",
    {},
    h(
      "div.scale",
      {},
      [top, top / 2, 0].map((value) => h("span", {}, highest || !value ? show(value) : "")),
    ),
    h(
      "div.plot",
      {},
      svg("svg", frame, marks, rows.map(tip)),
      !highest && h("span.nothing", {}, "Nothing in this time"),
    ),
    h(
      "div.times",
      {},
      [0, 1 / 3, 2 / 3, 1].map((share) => h("span", {}, clock(from + share * points.length * step))),
    ),
    h(
      "figcaption",
      {},
      measures.map((it) => h(`span.key.${it.color}`, {}, it.label)),
    ),
  );
}

/** @param {(number | null)[]} values */
const sum = (values) => values.reduce((/** @type {number} */ total, value) => total + (value ?? 0), 0);

/** To a number whose half is round too. @param {number} value */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return unit * ([2, 4, 6, 8].find((factor) => factor * unit >= value) ?? 10);
}

/** @param {(number | null)[][]} rows @param {number} index @param {(value: number) => number} y */
function bars(rows, index, y) {
  const bar = (/** @type {(number | null)[]} */ row, /** @type {number} */ x) =>
    row[index]
      ? `M${x + 0.14} ${y(sum(row.slice(0, index)))}V${y(sum(row.slice(0, index + 1)))}h.72V${y(sum(row.slice(0, index)))}z`
      : "";
  return rows.map(bar).join("");
}

/** A step with no value breaks the line, and one alone is a dot.
 * @param {(number | null)[][]} rows @param {number} index @param {(value: number) => number} y */
function line(rows, index, y) {
  const stroke = (/** @type {(number | null)[]} */ row, /** @type {number} */ x) => {
    const value = row[index];
    if (value === null) return "";
    return typeof rows[x - 1]?.[index] === "number" ? `L${x + 0.5} ${y(value)}` : `M${x + 0.35} ${y(value)}h.15`;
  };
  return rows.map(stroke).join("");
}
