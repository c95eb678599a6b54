// Hides code, links and mentions behind one character each, so that no edit can reach them.

export const HIDDEN = "\ufffc";
/** Marks where something was removed, until the spaces around it are tidied. */
export const GAP = "\ufffb";
export const MARKERS = new RegExp(`[${HIDDEN}${GAP}]`);

// Discord closes a fence in mid-line too. A run that opens a nested block, or sits in a string, does not close it.
const FENCE = /(?<ticks>`{3,})[^]*?(?:\k<ticks>`*(?![`\w"'])|$)/;
const TILDE_FENCE = /(?=~)(?<=(?:^|\n) *)(?<tildes>~{3,})[^]*?(?:\k<tildes>~*|$)/;
const SPAN = /(?<!`)(?<few>``?)(?!`)[^\n]*?(?<!`)\k<few>(?!`)/;
const UNCLOSED_SPAN = /(?<unclosed>`[^\n]*$)/;
const ESCAPED = /\\[\\`]/;
const LINK = /https?:\/\/[^\s`]*[^\s`.,!?]/;
const MENTION = /<(?:@[!&]?|#)\d+>/;

/** @param {RegExp[]} patterns */
const anyOf = (...patterns) => new RegExp(patterns.map((pattern) => pattern.source).join("|"), "g");
const IN_WHOLE = anyOf(ESCAPED, FENCE, TILDE_FENCE, SPAN, LINK, MENTION, MARKERS);
const IN_PART = anyOf(IN_WHOLE, UNCLOSED_SPAN);

/**
 * Unless the reply is whole, `prose` stops before a backtick that more text may close.
 * @param {string} reply
 * @param {boolean} isWhole
 */
export function hideVerbatim(reply, isWhole) {
  /** @type {string[]} */
  const hidden = [];
  const prose = reply.replace(isWhole ? IN_WHOLE : IN_PART, (match, ...rest) => {
    const { unclosed, few } = rest.at(-1);
    const mayGrow = few && !isWhole && rest.at(-3) + match.length === reply.length;
    if (unclosed || mayGrow) return "";
    hidden.push(match);
    return HIDDEN;
  });
  return { prose, restore: (/** @type {string} */ text) => text.replaceAll(HIDDEN, () => hidden.shift() ?? "") };
}
