// What a router may ask about speech. It is apart from greenroom.js, since the other kinds have no such import.

import * as host from "greenroom:policy/hearing@0.1.3";
import { checked } from "./call.js";

/** @import { Bot } from "./types.js" */

/** How the message reached the fleet. Unless it is typed, a human's text is a transcript. */
export const medium = () => host.getMedium();

/**
 * How the name of a bot of the request gets misheard.
 * @param {Bot} bot
 */
export const wakeVariants = (bot) => host.wakeVariants(checked(bot?.key, "text", "the `key` of a bot"));
