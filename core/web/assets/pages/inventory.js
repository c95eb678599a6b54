import { runSchedule } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { botName, channelName, fleet, walk } from "../fleet.js";
import { number, words } from "../format.js";
import { withNode } from "../nodes.js";
import { explainMessage } from "../why.js";
import { ago, badge, botLabel, botList, button, faint, loaded, paging, panel, prose, table } from "../widgets.js";

/** @type {Record<string, Tone>} */
const RUN_TONES = { running: "info", answered: "good", failed: "bad", refused: "warn" };

/** @type {Page} */
export default function inventory(view) {
  /** @type {import("../view.js").Resource<Items<Schedule>>} */
  const schedules = view.load(() => get("schedules"), 10_000);
  /** @type {import("../view.js").Resource<Inventory>} */
  const parts = view.load(() => get("inventory"), 10_000);
  /** @type {Record<string, ReturnType<typeof paging>>} */
  const pagings = {};

  /** @template T @param {string} title @param {T[]} rows @param {(page: T[]) => Child} draw @param {string} hint */
  const section = (title, rows, draw, hint) =>
    panel(
      title,
      faint(number(rows.length)),
      rows.length ? (pagings[title] ??= paging(view, 10))(rows, draw) : h("p.none", {}, prose(hint)),
    );
  const sections = (/** @type {Inventory} */ { models, mcp_servers, ledger_agents, servers, channels, ...rest }) => {
    const cast = [...rest.bots, ...rest.members];
    const isAgent = (/** @type {string} */ model) => models.some((it) => it.name === model && it.provider === "acp");
    return h(
      "div.stack",
      {},
      section("MCP servers", mcp_servers, mcpTable, "None. They are declared under `mcp_servers`."),
      section(
        "Coding agents",
        cast.filter((bot) => isAgent(bot.model)),
        agentTable,
        "None. A bot is one if its model has `provider: acp`.",
      ),
      section(
        "Agents on other machines",
        ledger_agents,
        outsiderTable,
        "None. They are declared under `ledger.agents`.",
      ),
      section(
        "Teams",
        cast.filter((bot) => bot.team.length),
        teamTable,
        "None. A bot with a `team` delegates to its members.",
      ),
      section("Models", models, modelTable, "None."),
      h(
        "div.pair",
        {},
        section("Discord servers", servers, serverTable, "No bot is in a server. `greenroom doctor` says why."),
        section("Channels", channels, channelTable, "None is declared, so the bots answer in any."),
      ),
    );
  };
  return () => [
    loaded(schedules, ({ items }) =>
      section("Schedules", items, scheduleTable, "None. They are declared under `schedules`."),
    ),
    loaded(parts, sections),
  ];
}

/** @param {string} text */
const named = (text) => h("bdi.name", {}, text);

/** @param {Schedule} schedule */
const lastRun = ({ last, skipped }) => [
  last
    ? h(
        "button.title",
        { title: "Why", onclick: () => explainMessage(last.id) },
        badge(last.state, RUN_TONES[last.state] ?? "quiet"),
        " ",
        faint(ago(last.at)),
      )
    : faint("never"),
  skipped && h("p.faint", {}, prose(`Skipped: ${skipped.cause}`)),
];

/** @param {Schedule[]} rows */
const scheduleTable = (rows) =>
  table(rows, (it) => it.name, [
    ["Name", (it) => [named(it.name), " ", faint(it.kind)], "lead"],
    ["Bot", (it) => [h("bdi", {}, botName(it.bot)), faint(` in ${channelName(it.channel)}`)]],
    ["Next", (it) => (it.next ? ago(it.next) : faint("never"))],
    ["Last", lastRun],
    [
      "Controls",
      (it) => button("Run now", () => runSchedule(it), { icon: "play", name: `Run ${it.name} now` }),
      "controls",
    ],
  ]);

/** @param {Inventory["mcp_servers"]} rows */
function mcpTable(rows) {
  const actors = walk(fleet.status.tree).filter((actor) => actor.kind === "mcp_server");
  const state = (/** @type {{ name: string }} */ { name }) => {
    const trouble = fleet.status.troubles.find((it) => it.subject === `MCP server ${name}`);
    const actor = actors.find((it) => it.name === name);
    return trouble
      ? [badge("failing", "bad"), h("p.faint", {}, prose(trouble.text))]
      : badge(actor?.state ?? "starting", actor?.state === "up" ? "good" : "warn");
  };
  return table(rows, (it) => it.name, [
    ["Name", (it) => named(it.name), "lead"],
    ["State", state],
    ["Reached by", (it) => [`${it.transport} `, h("code", {}, it.at)]],
    ["Used by", (it) => botList(it.bots)],
  ]);
}

/** @param {Inventory["bots"]} rows */
function agentTable(rows) {
  const processes = walk(fleet.status.tree).filter((actor) => actor.kind === "agent");
  return table(rows, (it) => it.key, [
    ["Bot", (it) => botLabel(it.key, withNode(it.key)), "lead"],
    ["Model", (it) => it.model],
    ["Processes", (it) => processes.filter((actor) => actor.name === it.key).length, "figure"],
  ]);
}

/** @param {Inventory["ledger_agents"]} rows */
function outsiderTable(rows) {
  const ifLive = (/** @type {Child} */ cell) => (fleet.status.rehearsal ? faint("off in a rehearsal") : cell);
  return table(rows, (it) => it.name, [
    ["Name", (it) => named(it.name), "lead"],
    ["Token", (it) => ifLive(it.has_token ? "set" : faint("none"))],
    ["Woken by", (it) => ifLive(it.has_webhook ? "its webhook" : "polling")],
    ["May wake", (it) => botList(it.wakes)],
  ]);
}

/** @param {Inventory["bots"]} rows */
const teamTable = (rows) =>
  table(rows, (it) => it.key, [
    ["Leader", (it) => botLabel(it.key, withNode(it.key)), "lead"],
    ["Members", (it) => botList(it.team, 20)],
  ]);

/** @param {Inventory["models"]} rows */
const modelTable = (rows) =>
  table(rows, (it) => it.name, [
    ["Name", (it) => named(it.name), "lead"],
    ["Provider", (it) => [it.provider, it.at && faint(` at ${it.at}`)]],
    ["Model", (it) => h("code", {}, it.model)],
    ["Used by", (it) => botList(it.bots)],
  ]);

/** @param {Inventory["servers"]} rows */
const serverTable = (rows) =>
  table(rows, (it) => it.id, [
    ["Id", (it) => h("code.id", {}, it.id), "lead"],
    ["Bots", (it) => botList(it.bots)],
  ]);

/** @param {Inventory["channels"]} rows */
const channelTable = (rows) =>
  table(rows, (it) => it.id, [
    ["Name", (it) => named(`#${it.name}`), "lead"],
    ["Mode", (it) => words(it.mode)],
    ["Id", (it) => h("code.id", {}, it.id)],
  ]);
