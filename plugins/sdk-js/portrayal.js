// What a persona may ask about the bot's card and lore. It is apart from greenroom.js, since the other kinds have no
// such import.

import * as host from "greenroom:policy/portrayal@0.1.3";

/** @import { Card, Passage } from "./types.js" */

/**
 * The character card of the bot that is answering, with its macros as they were written.
 * @returns {Card | null}
 */
export function card() {
  const found = host.getCard();
  return found ? { ...found, note: found.note ? flatten(found.note) : null } : null;
}

/** The card's nickname and then its name, if it has them. Unlike `card`, it is cheap enough for each segment. */
export const cardNames = () => host.cardNames();

/** The lorebook entries that this turn has activated, in the order in which they are printed. */
export const lore = () => host.lore().map(flatten);

/** How the person being answered has asked to be described. */
export const speakerPersona = () => host.speakerPersona();

/** What the bot is taken to have opened the scene with, while it has said nothing there. */
export const greeting = () => host.greeting();

/**
 * @param {host.Passage} passage
 * @returns {Passage}
 */
function flatten({ text, position }) {
  if (position.tag === "at-depth") return { text, position: position.tag, ...position.val };
  if (position.tag === "outlet") return { text, position: position.tag, outlet: position.val };
  return { text, position: position.tag };
}
