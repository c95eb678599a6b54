// Finds the stock phrases that open and close a reply.

import { HIDDEN } from "./verbatim.js";
import { EMOJI, capitalised, fold } from "./words.js";

export const OPENERS = [
  "Absolutely", "Certainly", "Of course", "Sure", "Sure thing",
  "Great question", "Good question", "Excellent question", "That's a great question", "What a great question",
  "I'd be happy to help", "I'd be happy to help with that", "I'd be glad to help", "Thanks for asking",
];

/** A final `*` stands for the rest of the sentence. */
export const CLOSERS = [
  "I hope this helps", "I hope that helps", "Hope this helps", "Hope that helps", "Happy to help",
  "Let me know if you have any *", "Please let me know if you have any *", "Let me know if you need anything else",
  "Feel free to ask *", "Feel free to reach out *", "Don't hesitate to ask *", "Is there anything else *",
  "If you have any other questions *", "If you have any more questions *", "If you have any further questions *",
];

// More in a row is a model stuck in a loop, which is not worth the time.
const MOST_OPENERS = 8;
// An opener stands apart, unlike the "Certainly" of "Certainly not".
const AFTER_OPENER = /^(?:[!.]+\s+|[!.]+$|[,:](?:\s+|$)|\s*[—–]\s*|[。！，、]+\s*)/;
const LOWER_CASE_WORD = /^\p{Ll}[\p{Ll}'’-]*(?=[,.:;!?]*(?:\s|$))/u;
const SENTENCE_BREAK = /(?<=[.!?])(?=\s)|(?=\n)|(?<=[。！？])/;
const PUNCTUATION = /[\s,.!?。！？]+/g;

/**
 * @param {string} text
 * @param {string[]} openers
 * @param {boolean} isWhole
 */
export function withoutOpeners(text, openers, isWhole) {
  const phrases = openers.map((opener) => fold(opener).trim().replace(/[!.,:。！]+$/, ""));
  const longest = Math.max(0, ...phrases.map((phrase) => phrase.length));
  for (let removed = 0; removed < MOST_OPENERS; removed++) {
    const rest = text.trimStart();
    const start = fold(rest.slice(0, longest));
    if (!isWhole && rest.trimEnd().length <= longest && phrases.some((it) => it.startsWith(start.trimEnd()))) return "";
    const phrase = phrases.find((it) => start.startsWith(it) && AFTER_OPENER.test(rest.slice(it.length)));
    if (phrase === undefined) return text;
    text = rest.slice(phrase.length).replace(AFTER_OPENER, "");
    if (rest[0] !== fold(rest[0])) text = text.replace(LOWER_CASE_WORD, capitalised);
  }
  return text;
}

/**
 * A closer with more text after it is not one, so an unfinished reply only waits at it.
 * @param {string} text
 * @param {string[]} closers
 * @param {boolean} isWhole
 */
export function withoutClosers(text, closers, isWhole) {
  const phrases = closers.map(wordsOf);
  const sentences = text.split(SENTENCE_BREAK);
  let kept = sentences.length;
  for (let at = kept - 1; at >= 0; at--) {
    const words = wordsOf(sentences[at]);
    // Emoji after a closer go with it.
    if (words === "") continue;
    const isUnfinished = !isWhole && at === sentences.length - 1 && !/[.!?。！？]$/.test(text);
    if (!phrases.some((phrase) => matches(words, phrase) || (isUnfinished && phrase.startsWith(words)))) break;
    kept = at;
  }
  return sentences.slice(0, kept).join("");
}

/** @param {string} sentence */
function wordsOf(sentence) {
  return fold(sentence).replace(EMOJI, " ").replace(PUNCTUATION, " ").trim();
}

/**
 * @param {string} words
 * @param {string} phrase
 */
function matches(words, phrase) {
  if (!phrase.endsWith("*")) return words === phrase;
  return `${words} `.startsWith(phrase.slice(0, -1)) && !words.includes(HIDDEN);
}
