import { botControls, takeOut } from "../actions.js";
import { h } from "../dom.js";
import { botName, botSpec, botState, fleet } from "../fleet.js";
import { matches, number } from "../format.js";
import {
  badge, botLabel, button, empty, faint, link, paging, panel, prose, search, segments, select, table,
} from "../widgets.js";

/** @type {Page} */
export default function bots(view) {
  let [wanted, shown, node] = ["", "all", view.params.get("node") ?? ""];
  const paged = paging(view);
  return () => {
    const all = fleet.status.bots.filter((bot) => !node || bot.node === node);
    const ailing = all.filter((bot) => botState(bot)[1] !== "good");
    const found = (shown === "all" ? all : ailing).filter((bot) => matches(wanted, bot.name, botName(bot.name)));
    const nothing =
      wanted || !all.length ? empty("search", "No bot matches") : empty("check", "Every bot is connected and answering");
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
        nodePicker(node, view.on((it) => (node = it))),
        button("Take the fleet out", takeOut, { look: "wary end", disabled: fleet.status.holds.out }),
      ),
      panel(null, null, found.length ? paged(found, botTable) : nothing),
    ];
  };
}

/** The chosen node stays on offer after it has gone. @param {string} chosen @param {(node: string) => unknown} choose */
function nodePicker(chosen, choose) {
  const nodes = fleet.status.cluster?.nodes.map((node) => node.name);
  const options = [...new Set(["", ...(nodes ?? []), chosen])].map((name) => [name, name || "All nodes"]);
  return nodes && select("Node", options, chosen, choose);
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
    h("p.faint", {}, prose(bot.parked ?? bot.unplaced ?? bot.held_back ?? "")),
  ];
  const persona = (/** @type {string} */ bot) => h("a.button", { href: link("personas", { bot }) }, "Persona");
  /** @type {[string, (bot: BotStatus) => Child][]} */
  const holder = fleet.status.cluster ? [["Node", (bot) => bot.node ?? faint("none")]] : [];
  return table(page, (bot) => bot.name, [
    ["Bot", (bot) => botLabel(bot.name, bot.name), "lead"],
    ["State", state],
    ...holder,
    ["Model", (bot) => botSpec(bot.name)?.model],
    ["Restarts", (bot) => number(restarts.get(bot.name) ?? 0), "figure"],
    ["Controls", (bot) => [botControls(bot.name), persona(bot.name)], "controls"],
  ]);
}
