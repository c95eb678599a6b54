// What surrounds each call: plain values and a seed going in, and checked values or a readable error coming out.

import { openLog, show } from "./log.js";
import { Refusal, kindOf, readSettings } from "./settings.js";

/** @import { Call, Plugin } from "./types.js" */
/** @typedef {{ settings: string, now: { unixMs: bigint }, seed: bigint }} HostCall */

const OWN_FRAME = /[( ]\/(?!\.greenroom\/|node_modules\/)([^()\n]+:\d+):\d+\)?$/m;

let randomState = 0n;

// Each call starts from the build's snapshot, so the engine's own generator would repeat itself. This is SplitMix64.
Math.random = () => {
  randomState = BigInt.asUintN(64, randomState + 0x9e3779b97f4a7c15n);
  let bits = BigInt.asUintN(64, (randomState ^ (randomState >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return Number((bits ^ (bits >> 31n)) >> 11n) / 2 ** 53;
};

/**
 * Stops the build unless the plugin exports one of these functions.
 * @param {Plugin} plugin
 * @param {(keyof Plugin)[]} names
 */
export function requireExport(plugin, ...names) {
  if (!names.some((name) => typeof plugin[name] === "function")) {
    throw new Error(`plugin.js must export a function named ${names.join(" or ")}`);
  }
}

/**
 * @param {Plugin} plugin
 * @param {string} json
 */
export function check(plugin, json) {
  return guard(0n, () => {
    const settings = readSettings(json, plugin.defaults);
    const result = plugin.check?.(settings);
    if (result !== undefined) throw new TypeError(`\`check\` must throw or return nothing, not ${kindOf(result)}`);
    const { wholeReply } = plugin;
    return { wholeReply: Boolean(typeof wholeReply === "function" ? wholeReply(settings) : wholeReply) };
  });
}

/**
 * @template T
 * @param {Plugin} plugin
 * @param {HostCall} call
 * @param {(call: Call<unknown>) => T} body
 */
export function run(plugin, { settings, now, seed }, body) {
  return guard(seed, () =>
    body({
      settings: readSettings(settings, plugin.defaults),
      now: withTextIds({ ...now, unixMs: Number(now.unixMs) }),
      seed: String(seed),
    }),
  );
}

/**
 * @template T
 * @param {bigint} seed
 * @param {() => T} body
 */
function guard(seed, body) {
  randomState = seed;
  openLog();
  try {
    return body();
  } catch (error) {
    // The bindings make a thrown string the contract's error, and crash on anything else.
    throw describe(error).toWellFormed();
  }
}

/**
 * The place comes before the message, since the host cuts a long error short.
 * @param {unknown} error
 */
function describe(error) {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof Error)) return show(error);
  const place = OWN_FRAME.exec(error.stack ?? "")?.[1];
  return `${error.name}${place ? ` at ${place}` : ""}${error.message ? `: ${error.message}` : ""}`;
}

/**
 * Turns each BigInt in a record from the host into decimal text, in place.
 * @param {any} value
 * @returns {any}
 */
export function withTextIds(value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "object") for (const key in value) value[key] = withTextIds(value[key]);
  return value;
}

/**
 * The bindings crash on a value of the wrong type, without saying which.
 * @param {unknown} value
 * @param {"text" | "true or false" | "a list" | "a map"} kind
 * @param {string} what
 * @returns {any}
 */
export function checked(value, kind, what) {
  if (kindOf(value) !== kind) {
    throw new TypeError(`${what} must be ${kind === "a map" ? "an object" : kind}, not ${kindOf(value)}`);
  }
  // Slicing can leave half an emoji, which the contract's strings cannot hold.
  return typeof value === "string" ? value.toWellFormed() : value;
}

/**
 * @param {unknown} value
 * @param {string[]} choices
 * @param {string} what
 */
export function checkedChoice(value, choices, what) {
  if (typeof value === "string" && choices.includes(value)) return value;
  throw new TypeError(`${what} cannot be ${show(value)}; expected ${choices.join(", ")}`);
}

/**
 * @param {any} value
 * @param {string} name
 */
export function checkedShaped(value, name) {
  return kindOf(value) === "a map"
    ? { text: checked(value.text, "text", `\`text\` in the result of \`${name}\``), end: Boolean(value.end) }
    : { text: checked(value, "text", `the result of \`${name}\``), end: false };
}
