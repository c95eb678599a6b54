// What jco is pointed at for a router. The SDK is imported first, so that the plugin finds its globals in place.

import { check, checked, checkedChoice, requireExport, run, withTextIds } from "./call.js";
import { requireCandidate } from "./state.js";
import * as exported from "../../../plugin.js";

/** @import { HostCall } from "./call.js" */

const REASONS = [
  "mention", "role-mention", "reply", "name", "summons", "direct-message", "home", "follow-up", "rule",
  "not-addressed", "directed-elsewhere", "blank", "closure", "noise", "plugin",
];

/** @type {import("./types.js").Plugin} */
const plugin = exported;
requireExport(plugin, "route");
requireCandidate();

export const routing = {
  /** @param {string} settings */
  check(settings) {
    check(plugin, settings);
  },

  /** @type {(call: HostCall, request: unknown) => unknown} */
  route: (hostCall, request) =>
    run(plugin, hostCall, (call) => {
      const verdicts = plugin.route?.(call, withTextIds(request));
      return Array.from(checked(verdicts, "a list", "the result of `route`"), checkedVerdict);
    }),
};

/** @param {unknown} value */
function checkedVerdict(value) {
  const { answer, reason, detail } = checked(value, "a map", "each verdict");
  return {
    answer: checked(answer, "true or false", "a verdict's `answer`"),
    reason: checkedChoice(reason, REASONS, "a verdict's `reason`"),
    detail: checked(detail, "text", "a verdict's `detail`"),
  };
}
