// Reports what a persona learns about the bot's card and lore, from inside a real component.

import { card, cardNames, greeting, lore, speakerPersona } from "./.greenroom/sdk/js/portrayal.js";

/** @import { Passage, ShapePrompt } from "./.greenroom/sdk/js/types.js" */

/** @param {Passage} passage */
function show(passage) {
  if (passage.position === "at-depth") return `${passage.text} at ${passage.messages} as ${passage.narrator}`;
  if (passage.position === "outlet") return `${passage.text} in ${passage.outlet}`;
  return passage.position === "before-character" ? `${passage.text} first` : passage.text;
}

/** @type {ShapePrompt<unknown>} */
export function shapePrompt(call, scene, { lines }) {
  const found = card();
  const report = [
    `card: ${found ? `${found.postHistoryInstructions} ${found.note ? show(found.note) : "none"}` : "none"}`,
    `names: [${cardNames().join(", ")}]`,
    `lore: [${lore().map(show).join(", ")}]`,
    `speaker: ${speakerPersona() ?? "none"}`,
    `greeting: ${greeting() ?? "none"}`,
  ];
  return { system: report.join("\n"), lines };
}
