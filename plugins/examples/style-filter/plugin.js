// Takes stock openers and closers out of replies, replaces words, and caps exclamation marks and emoji. It goes after
// `builtin`. Code, links and mentions are never changed, and no reply is turned into nothing.

import { CLOSERS, OPENERS, withoutClosers, withoutOpeners } from "./stock.js";
import { MARKERS, hideVerbatim } from "./verbatim.js";
import { capEmoji, capExclamations, closeGaps, replaceWords, withoutPartialWord, withoutPartialKey } from "./words.js";

/** @import { ShapeReply } from "./.greenroom/sdk/js/types.js" */

export const defaults = {
  openers: OPENERS,
  closers: CLOSERS,
  replace: /** @type {Record<string, string>} */ ({}),
  max_exclamations: /** @type {number | null} */ (null),
  max_emoji: /** @type {number | null} */ (null),
};

/** @param {typeof defaults} settings */
export function check(settings) {
  for (const name of /** @type {const} */ (["max_exclamations", "max_emoji"])) {
    const cap = settings[name];
    if (cap !== null && !(Number.isInteger(cap) && cap >= 0)) {
      throw new RangeError(`\`${name}\` must be a whole number, 0 or more`);
    }
  }
  for (const name of /** @type {const} */ (["openers", "closers"])) {
    if (settings[name].some((phrase) => !/[\p{L}\p{N}]/u.test(phrase))) {
      throw new RangeError(`\`${name}\` has a phrase with no word in it; remove it`);
    }
  }
  for (const [key, value] of Object.entries(settings.replace)) {
    if (!key.trim()) throw new RangeError("`replace` has a blank key; remove it");
    if (typeof value !== "string") throw new TypeError(`\`replace.${key}\` must be text`);
    if (MARKERS.test(key + value)) throw new RangeError(`\`replace.${key}\` cannot hold U+FFFB or U+FFFC`);
  }
}

/**
 * A segment cannot be taken back, so this filters the reply so far, short of any ending that more text could change,
 * and returns what is new.
 * @type {ShapeReply<typeof defaults>}
 */
export function shapeReply({ settings }, scene, { before, text, returned, last }) {
  const reply = before + text;
  const filtered = filter(reply, last, settings);
  if (filtered.trim() === "") return last && returned === "" ? reply : "";
  return filtered.slice(returned.length);
}

/**
 * @param {string} reply
 * @param {boolean} isWhole
 * @param {typeof defaults} settings
 */
function filter(reply, isWhole, settings) {
  const { prose, restore } = hideVerbatim(reply, isWhole);
  let text = isWhole ? prose : withoutPartialWord(prose);
  text = withoutOpeners(text, settings.openers, isWhole);
  text = withoutClosers(text, settings.closers, isWhole);
  if (!isWhole) text = withoutPartialKey(text, settings.replace);
  text = capExclamations(text, settings.max_exclamations);
  text = replaceWords(text, settings.replace);
  text = capEmoji(text, settings.max_emoji);
  return restore(closeGaps(text).trimEnd());
}
