// What jco is pointed at for speech. The SDK is imported first, so that the plugin finds its globals in place.

import { check, checkedShaped, requireExport, run } from "./call.js";
import * as exported from "../../../plugin.js";

/** @type {import("./types.js").Plugin} */
const plugin = exported;
requireExport(plugin, "speak");

export const speaking = {
  /** @param {string} settings */
  check: (settings) => check(plugin, settings),

  /** @type {(call: import("./call.js").HostCall, segment: import("./types.js").Segment) => unknown} */
  speak: (hostCall, segment) => run(plugin, hostCall, (call) => checkedShaped(plugin.speak?.(call, segment), "speak")),
};
