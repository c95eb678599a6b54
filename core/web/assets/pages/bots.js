import { botControls, takeOut } from "../actions.js";
import { h } from "../dom.js";
import { botName, botSpec, botState, fleet } from "../fleet.js";
import { matches, number } from "../format.js";
import { badge, botLabel, button, empty, link, paging, panel, prose, search, segments, table } from "../widgets.js";

/** @type {Page} */
export default function bots(view) {
  let [wanted, shown] = ["", "all"];
  const paged = paging(view);
  return () => {
    const all = fleet.status.bots;
    const ailing = all.filter((bot) => botState(bot)[1] !== "good");
    const found = (shown === "all" ? all : ailing).filter((bot) => matches(wanted, bot.name, botName(bot.name)));
    const nothing = wanted ? empty("search", "No bot matches") : empty("check", "Every bot is connected and answering");
    return [
      h(
        "div.toolbar",
        {},
        search(
          "Find a bot",
          view.on((text) => (wanted = text)),
        ),
        segments(
          "Show",
          [
            ["all", `All ${number(all.length)}`],
            ["ailing", `Not answering ${number(ailing.length)}`],
          ],
          shown,
          view.on((it) => (shown = it)),
        ),
        button("Take the fleet out", takeOut, { look: "wary end", disabled: fleet.status.holds.out }),
      ),
      panel(null, null, found.length ? paged(found, botTable) : nothing),
    ];
  };
}

/** @param {BotStatus[]} page */
function botTable(page) {
  /** @type {Map<string, number>} */
  const restarts = new Map();
  for (const { kind, name, count } of fleet.status.restarts) {
    if (["bot", "gateway", "outbox"].includes(kind)) restarts.set(name, (restarts.get(name) ?? 0) + count);
  }
  const state = (/** @type {BotStatus} */ bot) => [
    badge(...botState(bot)),
    h("p.faint", {}, prose(bot.parked ?? bot.held_back ?? "")),
  ];
  const persona = (/** @type {string} */ bot) => h("a.button", { href: link("personas", { bot }) }, "Persona");
  return table(page, (bot) => bot.name, [
    ["Bot", (bot) => botLabel(bot.name, bot.name), "lead"],
    ["State", state],
    ["Model", (bot) => botSpec(bot.name)?.model],
    ["Restarts", (bot) => number(restarts.get(bot.name) ?? 0), "figure"],
    ["Controls", (bot) => [botControls(bot.name), persona(bot.name)], "controls"],
  ]);
}
