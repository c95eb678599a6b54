// What a plugin remembers from one call to the next.

import * as host from "greenroom:policy/state@0.1.3";
import { checked } from "./call.js";

/** @import { Candidate } from "./types.js" */

let isRouter = false;

/** Leaving the candidate out would otherwise work in a router until there was a second bot. */
export function requireCandidate() {
  isRouter = true;
}

/**
 * The keys and values of a router's candidate, or else of the bot that is answering. Writes are kept only if the call
 * succeeds.
 * @param {Candidate} [candidate]
 */
export function state(candidate) {
  if (isRouter && !candidate?.bot) throw new TypeError("a router must say whose state: state(candidate)");
  const bot = candidate?.bot?.key ?? host.bots()[0];
  if (bot === undefined) throw new Error("there is no state while the settings are being checked");
  return new State(bot);
}

/** @type {(key: unknown) => string} */
const checkedKey = (key) => checked(key, "text", "a state key");

class State {
  #bot;

  /** @param {string} bot */
  constructor(bot) {
    this.#bot = bot;
  }

  /** @param {string} key */
  get(key) {
    return host.get(this.#bot, checkedKey(key)) ?? undefined;
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  set(key, value) {
    host.set(this.#bot, checkedKey(key), checked(value, "text", "a state value (`setJson` takes others)"));
  }

  /** @param {string} key */
  has(key) {
    return this.get(key) !== undefined;
  }

  /** @param {string} key */
  delete(key) {
    host.remove(this.#bot, checkedKey(key));
  }

  /** In order. */
  keys() {
    return host.keys(this.#bot);
  }

  /**
   * @param {string} key
   * @param {unknown} [fallback]
   */
  getJson(key, fallback) {
    const json = this.get(key);
    return json === undefined ? fallback : JSON.parse(json);
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  setJson(key, value) {
    this.set(key, JSON.stringify(value) ?? "null");
  }
}
