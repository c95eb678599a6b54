// The SDK for Greenroom plugins in JavaScript. `plugin.js` exports its settings' `defaults` and the functions of its
// kind, which types.d.ts describes. It imports what it needs from this file.

/** @import { Reason, Verdict } from "./types.js" */

export { log } from "./log.js";
export { state } from "./state.js";

/** @type {(detail?: string, reason?: Reason) => Verdict} */
export const answer = (detail = "", reason = "plugin") => ({ answer: true, reason, detail });

/** @type {(detail?: string, reason?: Reason) => Verdict} */
export const silent = (detail = "", reason = "plugin") => ({ answer: false, reason, detail });
