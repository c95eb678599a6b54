// A router plugin: it keeps the bots out of messages that contain a muted word.

// Also there: `answer()`, `state(candidate)` and `log`. Files of your own can be imported too.
import { silent } from "./.greenroom/sdk/js/greenroom.js";

/** @import { Route } from "./.greenroom/sdk/js/types.js" */

// The settings that fleet.yaml may give. Unknown names and wrong types are refused on load,
// and so is whatever an exported `check(settings)` throws on.
export const defaults = {
  mute: ["spoiler"],
};

/**
 * Returns one verdict for each candidate, in their order. .greenroom/wit/router.wit has every field.
 * @type {Route<typeof defaults>}
 */
export function route({ settings }, request) {
  const text = request.message.text.toLowerCase();
  const muted = settings.mute.find((word) => text.includes(word.toLowerCase()));

  // `previous` is what the plugin before this one decided.
  return request.candidates.map(({ previous }) =>
    muted !== undefined && previous.answer ? silent(`muted word: ${muted}`) : previous,
  );
}
