import { botControls } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { feedList, followFeed } from "../feed.js";
import { botSpec, botState, botsByUrgency, fleet, walk } from "../fleet.js";
import { compact, counted, money, number, seconds } from "../format.js";
import { withNode } from "../nodes.js";
import { badge, botLabel, chip, empty, link, loaded, notice, panel, prose, stat } from "../widgets.js";
import { turns } from "./spend.js";

const BOTS_SHOWN = 6;
const ALERTS_SHOWN = 8;

/** @type {Page} */
export default function overview(view) {
  const feed = followFeed(view, 6);
  /** @type {import("../view.js").Resource<Series>} */
  const series = view.load(() => get("series", { minutes: 15 }), 3000);
  const more = (/** @type {string} */ page, /** @type {string} */ label) => h("a", { href: link(page) }, label);
  const quiet = empty("pulse", "Nothing has been said yet", "Each message shows here, with what every bot made of it.");
  return () => [
    alerts(),
    figures(series.data?.whole),
    h(
      "div.split",
      {},
      panel(
        "Latest decisions",
        more("decisions", "All decisions"),
        loaded(feed, (items) => (items.length ? feedList(items) : quiet)),
      ),
      h(
        "div.stack",
        {},
        panel(
          "Bots",
          more("bots", `All ${number(fleet.status.bots.length)}`),
          h("ul.rows", {}, botsByUrgency().slice(0, BOTS_SHOWN).map(botRow)),
        ),
        panel("Turns", more("spend", "Latency and spend"), loaded(series, turns)),
      ),
    ),
  ];
}

function alerts() {
  const { troubles, needs_restart, rolled_back } = fleet.status;
  const waiting = fleet.questions.length;
  const open = (/** @type {string} */ page, /** @type {string} */ label) => h("a.button", { href: link(page) }, label);
  return [
    waiting > 0 &&
      notice(
        "info",
        `${counted(waiting, "question waits", "questions wait")} for an answer.`,
        open("approvals", "Review"),
      ),
    troubles
      .slice(0, ALERTS_SHOWN)
      .map(({ watchdog, text }) =>
        notice("warn", [chip(watchdog), " ", prose(text)], watchdog === "files" && open("generations", "Details")),
      ),
    troubles.length > ALERTS_SHOWN &&
      notice(
        "warn",
        prose(`${counted(troubles.length - ALERTS_SHOWN, "more alert")}; \`greenroom status\` lists them all.`),
      ),
    rolled_back && notice("info", "An earlier generation runs until the files are next edited."),
    needs_restart.map((key) => notice("info", prose(`The change to \`${key}\` needs a restart to take effect.`))),
  ];
}

/** @param {Tally | undefined} recent */
function figures(recent) {
  const { bots, tree, restarts, holds } = fleet.status;
  const actors = walk(tree);
  const restarted = restarts.reduce((sum, it) => sum + it.count, 0);
  const share = (/** @type {number} */ part, /** @type {number} */ all) => [
    number(part),
    h("small", {}, ` / ${number(all)}`),
  ];
  return h(
    "div.stats",
    {},
    stat(
      "Bots connected",
      share(bots.filter((bot) => bot.connected).length, bots.length),
      `${number(holds.paused.length)} paused`,
      link("bots"),
    ),
    stat(
      "Actors up",
      share(actors.filter((it) => it.state === "up").length, actors.length),
      counted(restarted, "restart"),
      link("supervision"),
    ),
    stat(
      "Median reply, 15 min",
      seconds(recent?.median ?? null),
      recent && counted(recent.turns, "turn"),
      link("spend"),
    ),
    stat(
      "Tokens, 15 min",
      recent ? compact(recent.prompt_tokens + recent.reply_tokens) : "–",
      recent && `costing ${money(recent.cost)}`,
      link("spend"),
    ),
  );
}

/** @param {BotStatus} bot */
const botRow = (bot) =>
  h(
    "li",
    { "data-key": bot.name },
    botLabel(bot.name, withNode(bot.name, botSpec(bot.name)?.model)),
    badge(...botState(bot)),
    h("div.tools", {}, botControls(bot.name, false)),
  );
