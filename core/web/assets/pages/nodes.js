import { drain, liftDrain } from "../actions.js";
import { h } from "../dom.js";
import { fleet } from "../fleet.js";
import { counted, number, relative, seconds, some } from "../format.js";
import {
  badge, botLabel, botList, button, chip, empty, faint, link, paging, panel, prose, stat, table,
} from "../widgets.js";

const TROUBLES_SHOWN = 3;
/** @type {Record<ClusterNode["state"], Tone>} */
const TONES = { up: "good", late: "bad", draining: "warn", starting: "warn" };

/** @type {Page} */
export default function nodesPage(view) {
  const [pagedNodes, pagedBots] = [paging(view), paging(view, 10)];
  return () => {
    const { cluster, bots } = fleet.status;
    if (!cluster) {
      const hint = "With `cluster` in the file, several share it.";
      return panel(null, null, empty("nodes", "This fleet runs on one machine", hint));
    }
    const unplaced = bots.filter((bot) => !bot.node);
    const title = cluster.cut_off ? "Nodes and leases, as last seen" : "Nodes and leases";
    return [
      !cluster.cut_off && figures(cluster, bots.length, unplaced.length),
      panel(title, null, pagedNodes(cluster.nodes, (page) => nodeTable(cluster, page))),
      unplaced.length > 0 && panel("Bots that no node holds", null, pagedBots(unplaced, unplacedTable)),
    ];
  };
}

/** @param {Cluster} cluster @param {number} bots @param {number} unplaced */
function figures({ nodes, lease_seconds }, bots, unplaced) {
  const count = (/** @type {string} */ state) => number(nodes.filter((node) => node.state === state).length);
  const share = (/** @type {string} */ part, /** @type {number} */ all) => [part, h("small", {}, ` / ${number(all)}`)];
  const differing = nodes.filter((node) => node.differs.length).length;
  return h(
    "div.stats",
    {},
    stat("Nodes up", share(count("up"), nodes.length), `${count("late")} late, ${count("draining")} draining`),
    stat("Bots placed", share(number(bots - unplaced), bots), `${number(unplaced)} waiting`, link("bots")),
    stat("Lease", seconds(lease_seconds), "then a silent node's bots move"),
    stat("Files", differing ? "Differ" : "Alike", `on ${differing ? counted(differing, "other node") : "every node"}`),
  );
}

/** Two nodes may have one name, but never one fence. @param {Cluster} cluster @param {ClusterNode[]} page */
function nodeTable(cluster, page) {
  const control = (/** @type {ClusterNode} */ { name, state, bots }) => {
    const disabled = Boolean(cluster.cut_off) || state === "late";
    return state === "draining"
      ? button("Lift", () => liftDrain(name), { name: `Lift the drain of ${name}`, disabled })
      : button("Drain", () => drain(name, bots.length), { name: `Drain ${name}`, look: "wary", disabled });
  };
  return table(page, (node) => node.fence, [
    ["Node", identity, "lead"],
    ["State", (it) => (it.is_self && cluster.cut_off ? badge("cut off", "bad") : badge(it.state, TONES[it.state]))],
    ["Bots", held],
    ["Fence", (node) => node.fence, "figure"],
    ["Lease left", (node) => (cluster.cut_off ? "unknown" : `${node.lease_left_seconds.toFixed(1)} s`), "figure"],
    ["Release", (node) => h("div.lines", {}, node.release, faint(`generation ${node.generation}`))],
    ["Controls", control, "controls"],
  ]);
}

/** @param {ClusterNode} node */
function identity({ name, is_self, leads, up_seconds, differs, has_rejected_reload, troubles }) {
  const flaws = [
    differs.length > 0 && `Differs from this node in ${some(differs)}.`,
    has_rejected_reload && "Its files on disk were rejected.",
    ...troubles.slice(0, TROUBLES_SHOWN).map(({ watchdog, text }) => [chip(watchdog), " ", prose(text)]),
    troubles.length > TROUBLES_SHOWN && `And ${counted(troubles.length - TROUBLES_SHOWN, "more alert")}.`,
  ];
  return h(
    "div.lines",
    {},
    h("div.marks", {}, h("bdi.name", {}, name), is_self && chip("this node"), leads && chip("lead")),
    faint(`joined ${relative(Date.now() - up_seconds * 1000)}`),
    flaws.map((flaw) => flaw && h("small.flaw", {}, flaw)),
  );
}

/** @param {ClusterNode} node */
function held({ name, bots }) {
  const all = h("a", { href: link("bots", { node: name }) }, counted(bots.length, "bot"));
  return bots.length ? h("div.lines", {}, all, faint(botList(bots, 2))) : faint("none");
}

/** @param {BotStatus[]} page */
const unplacedTable = (page) =>
  table(page, (bot) => bot.name, [
    ["Bot", (bot) => botLabel(bot.name, bot.name), "lead"],
    ["Why", (bot) => prose(bot.unplaced ?? "")],
  ]);
