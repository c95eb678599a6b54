// A speech plugin: it replaces words in what a bot says aloud.
// `state()` and `log` are in "./.greenroom/sdk/js/greenroom.js". Files of your own can be imported too.

/** @import { Speak } from "./.greenroom/sdk/js/types.js" */

// The settings that fleet.yaml may give. Unknown names and wrong types are refused on load,
// and so is whatever an exported `check(settings)` throws on.
export const defaults = {
  replace: { GIF: "jif" },
};

// A reply streams through in segments, each a line or a sentence. `true` gets it in one piece.
export const wholeReply = false;

/**
 * Returns what to say for this segment. .greenroom/wit/types.wit has every field.
 * @type {Speak<typeof defaults>}
 */
export function speak({ settings }, segment) {
  let text = segment.text;
  for (const [written, spoken] of Object.entries(settings.replace)) {
    text = text.replaceAll(written, () => spoken);
  }
  return text;
}
