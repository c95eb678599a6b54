// What every page knows of the fleet. It is read again every second or two.

import { get, seek } from "./api.js";

const CARDS_WITHIN = 3000;

/** @type {Inventory} */
const NOTHING = { bots: [], members: [], channels: [], servers: [], models: [], mcp_servers: [], ledger_agents: [] };

export const fleet = {
  /** Pages are drawn only once it has been read. */
  status: /** @type {Pulse} */ ({}),
  inventory: NOTHING,
  /** The cards that wait for an answer. @type {Card[]} */
  questions: [],
  /** In a cluster, each bot's node. @type {Map<string, string | undefined>} */
  holders: new Map(),
  /** Reads all that is on show again. @type {() => Promise<unknown>} */
  refresh: async () => {},
};

/** @type {Map<string, Inventory["bots"][number]>} */
let bots = new Map();
let edition = "";
/** @type {Set<string>} */
let paused = new Set();

export async function readFleet() {
  /** @type {Pulse} */
  const status = await get("pulse");
  const open = await readCards(status);
  if (edition !== `${status.started} ${status.generation}`) {
    fleet.inventory = await get("inventory");
    bots = new Map([...fleet.inventory.bots, ...fleet.inventory.members].map((bot) => [bot.key, bot]));
    edition = `${status.started} ${status.generation}`;
  }
  paused = new Set(status.holds.paused);
  fleet.holders = new Map(status.bots.map((bot) => [bot.name, bot.node]));
  fleet.status = status;
  fleet.questions = open?.cards.filter((card) => card.question) ?? fleet.questions;
  return status;
}

/** The cards need the store, and a fleet whose store is failing must still be seen. A node waits for its database.
 * @param {Pulse} status @returns {Promise<{ cards: Card[] } | null>} */
async function readCards({ cluster }) {
  if (cluster?.cut_off) return null;
  return (cluster ? seek("cards", {}, AbortSignal.timeout(CARDS_WITHIN)) : get("cards")).catch(() => null);
}

/** @param {string} key */
export const botSpec = (key) => bots.get(key);

/** @param {string} key */
export const botName = (key) => bots.get(key)?.name ?? key;

/** @param {string} key */
export const isPaused = (key) => paused.has(key);

/** @param {string} id */
export const channelName = (id) => `#${fleet.inventory.channels.find((channel) => channel.id === id)?.name ?? id}`;

/** @param {BotStatus} bot @returns {[label: string, tone: Tone]} */
export function botState(bot) {
  if (bot.parked) return ["parked", "bad"];
  if (bot.unplaced) return ["unplaced", "bad"];
  if (fleet.status.holds.out) return ["out", "warn"];
  if (paused.has(bot.name)) return ["paused", "warn"];
  if (bot.connected) return ["connected", "good"];
  return [bot.held_back ? "held back" : "connecting", "warn"];
}

/** Those that need attention come first. */
export function botsByUrgency() {
  const rank = { bad: 0, warn: 1, info: 2, quiet: 2, good: 2 };
  return fleet.status.bots.toSorted((one, other) => rank[botState(one)[1]] - rank[botState(other)[1]]);
}

/** @returns {[label: string, tone: Tone]} */
export function fleetState() {
  const { holds, ready, troubles, cluster } = fleet.status;
  if (cluster?.cut_off) return ["Cut off", "bad"];
  if (holds.out) return ["Out", "bad"];
  if (!ready) return ["Not ready", "warn"];
  const ailsElsewhere =
    cluster?.nodes.some((node) => node.troubles.length) || fleet.status.bots.some((bot) => bot.unplaced);
  return troubles.length || ailsElsewhere ? ["Degraded", "warn"] : ["Healthy", "good"];
}

/** The actor and all below it. @param {Actor | null} actor @returns {Actor[]} */
export const walk = (actor) => (actor ? [actor, ...actor.children.flatMap(walk)] : []);
