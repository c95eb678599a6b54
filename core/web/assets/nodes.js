// What the pages say of a cluster. On one machine it is nothing.

import { h } from "./dom.js";
import { fleet } from "./fleet.js";
import { icon } from "./icons.js";

/** By page, what is of the node that serves it, and not of the whole fleet. @type {Record<string, string>} */
const OWN = {
  overview: "Alerts, actors, turns, tokens and new decisions",
  decisions: "New decisions, as they come,",
  bots: "The counts of restarts",
  supervision: "These actors",
  voice: "New messages in the rooms",
  spend: "These turns and costs",
  inventory: "The files, and the states of MCP servers and coding agents,",
  generations: "These reloads, plugins and controls",
};

/** @param {string | undefined} page */
export function scopeNote(page) {
  const { cluster } = fleet.status;
  const own = page && OWN[page];
  if (!cluster || !own) return null;
  const words = h("span", {}, `${own} are only those of this node, `, h("bdi.name", {}, cluster.node), ".");
  return h("p.scope", {}, icon("nodes"), words);
}

/** A detail of a bot, followed by where it runs. @param {string} bot @param {string} [detail] */
export function withNode(bot, detail) {
  const node = fleet.holders.get(bot);
  return [detail, node && `on ${node}`].filter(Boolean).join(" · ");
}

/** @param {ClusterNode} node */
export const needsAttention = (node) =>
  node.state === "late" || node.differs.length > 0 || node.has_rejected_reload || node.troubles.length > 0;
