// What every page knows of the fleet. It is read again every second or two.

import { get } from "./api.js";

/** @type {Inventory} */
const NOTHING = { bots: [], members: [], channels: [], servers: [], models: [], mcp_servers: [], ledger_agents: [] };

export const fleet = {
  /** Pages are drawn only once it has been read. */
  status: /** @type {Pulse} */ ({}),
  inventory: NOTHING,
  /** The cards that wait for an answer. @type {Card[]} */
  questions: [],
  /** Reads all that is on show again. @type {() => Promise<unknown>} */
  refresh: async () => {},
};

/** @type {Map<string, Inventory["bots"][number]>} */
let bots = new Map();
let edition = "";
/** @type {Set<string>} */
let paused = new Set();

export async function readFleet() {
  /** @type {[Pulse, { cards: Card[] } | null]} */
  // The cards need the store, and a fleet whose store is failing must still be seen.
  const [status, open] = await Promise.all([get("pulse"), get("cards").catch(() => null)]);
  if (edition !== `${status.started} ${status.generation}`) {
    fleet.inventory = await get("inventory");
    bots = new Map([...fleet.inventory.bots, ...fleet.inventory.members].map((bot) => [bot.key, bot]));
    edition = `${status.started} ${status.generation}`;
  }
  paused = new Set(status.holds.paused);
  fleet.status = status;
  fleet.questions = open?.cards.filter((card) => card.question) ?? fleet.questions;
  return status;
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
  const { holds, ready, troubles } = fleet.status;
  if (holds.out) return ["Out", "bad"];
  if (!ready) return ["Not ready", "warn"];
  return troubles.length ? ["Degraded", "warn"] : ["Healthy", "good"];
}

/** The actor and all below it. @param {Actor | null} actor @returns {Actor[]} */
export const walk = (actor) => (actor ? [actor, ...actor.children.flatMap(walk)] : []);
