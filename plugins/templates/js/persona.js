// A persona plugin: it replaces words in a bot's replies.
// `state()` and `log` are in "./.greenroom/sdk/js/greenroom.js". Files of your own can be imported too.

/** @import { ShapePrompt, ShapeReply } from "./.greenroom/sdk/js/types.js" */

// The settings that fleet.yaml may give. Unknown names and wrong types are refused on load,
// and so is whatever an exported `check(settings)` throws on.
export const defaults = {
  replace: { utilize: "use" },
};

// A reply streams through in segments, each a line or a sentence. `true` gets it in one piece.
export const wholeReply = false;

/**
 * Returns what the model will read. .greenroom/wit/persona.wit has every field.
 * @type {ShapePrompt<typeof defaults>}
 */
export function shapePrompt(call, scene, prompt) {
  return prompt;
}

/**
 * Returns what people will read in place of this segment.
 * @type {ShapeReply<typeof defaults>}
 */
export function shapeReply({ settings }, scene, segment) {
  let text = segment.text;
  for (const [word, replacement] of Object.entries(settings.replace)) {
    text = text.replaceAll(word, () => replacement);
  }
  return text;
}
