// Edits within sentences: replacements, and the caps on exclamation marks and emoji.

import { GAP, HIDDEN } from "./verbatim.js";

// Flags, keycaps and joined sequences count once, as do Discord's own. Signs such as © are text unless marked as emoji.
const PICTURE = String.raw`(?:\p{Extended_Pictographic}[\ufe0f\p{EMod}]|\p{EPres})[\u{e0020}-\u{e007f}]*`;
const JOINED = String.raw`(?:\u200d\p{Extended_Pictographic}[\ufe0f\p{EMod}]?)*`;
export const EMOJI = new RegExp(String.raw`<a?:\w+:\d+>|\p{RI}{2}|[\d#*]\ufe0f?\u20e3|${PICTURE}${JOINED}`, "gu");

// Letters of the scripts that put spaces between words. `\p{L}` would be slow to compile on every call.
const LETTER = String.raw`[\w\u00c0-\u0dff\u1e00-\u1fff]`;
const IS_LETTER = new RegExp(LETTER);
const PARTIAL_WORD = new RegExp(String.raw`(?<![^\s${HIDDEN}。！？])[^\s${HIDDEN}。！？]+$(?<![.!?])`);
const GAPS = new RegExp(`(?<! ) *${GAP}[ ${GAP}]*`, "g");
// Not `!=`, `!command` or `![picture]`.
const EXCLAMATION = /(?<=[^\s!])!+(?=[?*_~|"'”’)]*(?:\s|$|\p{EPres}))|！+/gu;

/** @param {string} text */
export const fold = (text) => text.toLowerCase().replaceAll("’", "'");

/** @param {string} text */
export const capitalised = (text) => text.replace(/^./u, (first) => first.toUpperCase());

/** @param {string} text */
export const withoutPartialWord = (text) => text.replace(PARTIAL_WORD, "");

/**
 * Drops an ending that more text could make into a key.
 * @param {string} text
 * @param {Record<string, string>} replacements
 */
export function withoutPartialKey(text, replacements) {
  const keys = Object.keys(replacements).map(fold);
  const longest = Math.max(0, ...keys.map((key) => key.length));
  let end = text.length;
  for (let at = end - 1; at >= 0 && end - at <= longest; at--) {
    const ending = fold(text.slice(at, end));
    const isInWord = at > 0 && IS_LETTER.test(text[at - 1]) && IS_LETTER.test(text[at]);
    if (!isInWord && keys.some((key) => key.startsWith(ending))) end = at;
  }
  return text.slice(0, end);
}

/**
 * Whole words and phrases, in any case, the longest first. A leading capital is kept.
 * @param {string} text
 * @param {Record<string, string>} replacements
 */
export function replaceWords(text, replacements) {
  const folded = fold(text);
  const entries = Object.entries(replacements)
    .filter(([key]) => folded.includes(fold(key)))
    .sort(([one], [other]) => other.length - one.length);
  if (entries.length === 0) return text;
  const values = new Map(entries.map(([key, value]) => [fold(key), value]));
  return text.replace(new RegExp(entries.map(([key]) => patternOf(key)).join("|"), "gi"), (match) => {
    const value = values.get(fold(match)) ?? match;
    if (value === "") return GAP;
    return match[0] === match[0].toLowerCase() ? value : capitalised(value);
  });
}

/** @param {string} key */
function patternOf(key) {
  const literal = key.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['’]/g, "['’]");
  const start = IS_LETTER.test(key[0]) ? `(?<!${LETTER})` : "";
  const end = IS_LETTER.test(key[key.length - 1]) ? `(?!${LETTER})` : "";
  return start + literal + end;
}

/**
 * @param {string} text
 * @param {number | null} cap
 */
export function capEmoji(text, cap) {
  if (cap === null) return text;
  let left = cap;
  return text.replace(EMOJI, (emoji) => (left-- > 0 ? emoji : GAP));
}

/**
 * Marks past the cap become full stops, or just go where another mark already ends the sentence.
 * @param {string} text
 * @param {number | null} cap
 */
export function capExclamations(text, cap) {
  if (cap === null) return text;
  let left = cap;
  return text.replace(EXCLAMATION, (marks, at) => {
    const kept = marks.slice(0, left);
    left -= kept.length;
    if (kept || /[?.？]/.test(text[at - 1] + text.charAt(at + marks.length))) return kept;
    return marks[0] === "!" ? "." : "。";
  });
}

/**
 * Leaves one space where something was removed between words, and none before punctuation or at the end of a line.
 * @param {string} text
 */
export function closeGaps(text) {
  return text.replace(GAPS, (gap, at) => {
    if (at === 0 || text[at - 1] === "\n") return gap.slice(0, gap.indexOf(GAP));
    return gap.includes(" ") && /[^\n,.:;!?)]/.test(text.charAt(at + gap.length)) ? " " : "";
  });
}
