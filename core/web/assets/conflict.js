// What an editor shows when someone else has saved first.

import { h } from "./dom.js";
import { notice } from "./widgets.js";

/** @param {string} theirs @param {Child} choices */
export const conflict = (theirs, choices) =>
  notice("warn", [
    h("strong", { role: "alert" }, "Not saved: someone else changed this while you were editing."),
    h("p", {}, "Your text is still here. This is what is stored now:"),
    h("pre.theirs", { tabindex: 0 }, theirs),
    h("div.tools", {}, choices),
  ]);
