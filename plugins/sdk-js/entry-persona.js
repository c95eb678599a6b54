// What jco is pointed at for a persona. The SDK is imported first, so that the plugin finds its globals in place.

import { check, checked, checkedChoice, checkedShaped, requireExport, run, withTextIds } from "./call.js";
import * as exported from "../../../plugin.js";

/** @import { HostCall } from "./call.js" */

/** @type {import("./types.js").Plugin} */
const plugin = exported;
requireExport(plugin, "shapePrompt", "shapeReply");

export const shaping = {
  /** @param {string} settings */
  check: (settings) => check(plugin, settings),

  /** @type {(call: HostCall, scene: unknown, prompt: unknown) => unknown} */
  shapePrompt: (hostCall, scene, prompt) =>
    run(plugin, hostCall, (call) =>
      plugin.shapePrompt ? checkedPrompt(plugin.shapePrompt(call, withTextIds(scene), withTextIds(prompt))) : prompt,
    ),

  /** @type {(call: HostCall, scene: unknown, segment: import("./types.js").Segment) => unknown} */
  shapeReply: (hostCall, scene, segment) =>
    run(plugin, hostCall, (call) => {
      const shaped = plugin.shapeReply ? plugin.shapeReply(call, withTextIds(scene), segment) : segment.text;
      return checkedShaped(shaped, "shapeReply");
    }),
};

/** @param {unknown} value */
function checkedPrompt(value) {
  const { system, lines } = checked(value, "a map", "the result of `shapePrompt`");
  return {
    system: checked(system, "text", "a prompt's `system`"),
    lines: Array.from(checked(lines, "a list", "a prompt's `lines`"), checkedLine),
  };
}

/** @param {unknown} value */
function checkedLine(value) {
  const { role, speaker = null, author = null, text } = checked(value, "a map", "each line");
  if (author !== null && !(/^\d+$/.test(author) && BigInt(author) < 2n ** 64n)) {
    throw new TypeError(`a line's \`author\` must be an id, not ${author}`);
  }
  return {
    role: checkedChoice(role, ["user", "assistant"], "a line's `role`"),
    speaker: speaker === null ? null : checked(speaker, "text", "a line's `speaker`"),
    author: author === null ? null : BigInt(author),
    text: checked(text, "text", "a line's `text`"),
  };
}
