// Exercises the SDK inside a real component. The reply's text picks what to do.

import { log, state } from "./.greenroom/sdk/js/greenroom.js";

/** @import { ShapePrompt, ShapeReply } from "./.greenroom/sdk/js/types.js" */

console.log("This runs during the build, which it must survive.");

export const defaults = { id: "", whole: false, days: [1] };

/** @param {typeof defaults} settings */
export const wholeReply = (settings) => settings.whole;

/** @type {ShapePrompt<typeof defaults>} */
export function shapePrompt(call, scene, prompt) {
  log.info(JSON.stringify({ call, scene, prompt }));
  return { ...prompt, lines: [...prompt.lines, { role: "user", text: "One more line." }] };
}

/** @type {ShapeReply<typeof defaults>} */
export function shapeReply({ settings }, scene, { text }) {
  /** @type {Record<string, () => any>} */
  const actions = {
    random: () => Math.random().toFixed(4),
    clock: () => new Date().toISOString(),
    id: () => settings.id,
    count() {
      state().setJson("count", state().getJson("count", 0) + 1);
      state().set("brief", "");
      state().delete("brief");
      return state().keys().join();
    },
    raise: () => JSON.parse("{"),
    surrogate: () => "😀".slice(0, 1),
    nothing() {},
    later: async () => "",
    end: () => ({ text: "over", end: true }),
  };
  return Object.hasOwn(actions, text) ? actions[text]() : `[${text}]`;
}
