import { get } from "../api.js";
import { chart } from "../chart.js";
import { h } from "../dom.js";
import { fleet } from "../fleet.js";
import { compact, date, money, number, seconds } from "../format.js";
import { withNode } from "../nodes.js";
import { botLabel, empty, faint, loaded, panel, segments, stat, table } from "../widgets.js";

/** @type {[number, string][]} */
const SPANS = [
  [15, "15 min"],
  [60, "1 hour"],
  [360, "6 hours"],
  [1440, "24 hours"],
];

/** @type {Page} */
export default function spend(view) {
  let minutes = Date.now() - fleet.status.started < 15 * 60_000 ? 15 : 60;
  /** @type {import("../view.js").Resource<Series>} */
  const series = view.load(() => get("series", { minutes }), 5000);
  const choose = (/** @type {number} */ span) => {
    minutes = span;
    series.reload();
  };
  return () => [
    h(
      "div.toolbar",
      {},
      segments("Time", SPANS, minutes, choose),
      faint(`Counted since the fleet started, ${date(fleet.status.started)}.`),
    ),
    loaded(series, (data) =>
      h(
        "div.stack",
        {},
        figures(data.whole),
        plots(data),
        panel("Who has used most since the start", null, ranking(data.bots)),
      ),
    ),
  ];
}

/** @param {Tally} whole */
const figures = (whole) =>
  h(
    "div.stats",
    {},
    stat("Turns", number(whole.turns), `${number(whole.failed)} failed`),
    stat("Median reply", seconds(whole.median), whole.p95 !== null && `95% within ${seconds(whole.p95)}`),
    stat("Tokens", compact(whole.prompt_tokens + whole.reply_tokens), `${compact(whole.reply_tokens)} in replies`),
    stat("Cost", money(whole.cost), "by the file's prices"),
  );

/** @param {Series} series */
const plots = (series) =>
  h(
    "div.pair",
    {},
    panel(
      "Latency",
      null,
      chart(
        series,
        "lines",
        [
          { label: "95th percentile", color: "third", of: (point) => point.p95 },
          { label: "First output", color: "second", of: (point) => point.first_output },
          { label: "Median", color: "first", of: (point) => point.median },
        ],
        seconds,
      ),
    ),
    panel("Turns", null, turns(series)),
    panel(
      "Tokens",
      null,
      chart(
        series,
        "bars",
        [
          { label: "Prompts", color: "second", of: (point) => point.prompt_tokens },
          { label: "Replies", color: "first", of: (point) => point.reply_tokens },
        ],
        compact,
      ),
    ),
    panel("Cost", null, chart(series, "bars", [{ label: "Cost", color: "third", of: (point) => point.cost }], money)),
  );

/** @param {Series["bots"]} bots */
const ranking = (bots) =>
  bots.length
    ? table(bots, (it) => it.bot, [
        ["Bot", (it) => botLabel(it.bot, withNode(it.bot)), "lead"],
        ["Turns", (it) => number(it.whole.turns), "figure"],
        ["Failed", (it) => number(it.whole.failed), "figure"],
        ["Median reply", (it) => seconds(it.whole.median), "figure"],
        ["Tokens", (it) => number(it.whole.prompt_tokens + it.whole.reply_tokens), "figure"],
        ["Cost", (it) => money(it.whole.cost), "figure"],
      ])
    : empty("chart", "No bot has taken a turn yet");

/** @param {Series} series */
export const turns = (series) =>
  chart(
    series,
    "bars",
    [
      { label: "Ended well", color: "first", of: (point) => point.turns - point.failed },
      { label: "Failed", color: "alarm", of: (point) => point.failed },
    ],
    compact,
  );
