// The account of one message, as `greenroom why` gives it.

import { get } from "./api.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { botName, channelName } from "./fleet.js";
import { matches, words } from "./format.js";
import { View } from "./view.js";
import { badge, botLabel, faint, loaded, notice, paging, prose, search } from "./widgets.js";

/** In the order in which they are shown. @type {Record<string, [string, Tone]>} */
const STATES = {
  failed: ["failed", "bad"],
  send_failed: ["send failed", "bad"],
  answering: ["answering", "info"],
  answered: ["answered", "good"],
  model_silent: ["model chose silence", "quiet"],
  awaiting_decision: ["awaiting a decision", "info"],
  dropped: ["silent", "quiet"],
  never_seen: ["never seen", "quiet"],
};
const ORDER = Object.keys(STATES);
const PAGE = 10;

/** @param {string} message Its link or its id. @param {string | null} [text] */
export function explainMessage(message, text) {
  let wanted = "";
  const view = new View(new URLSearchParams(), () => box.redraw());
  /** @type {import("./view.js").Resource<Account>} */
  const account = view.load(() => get("why", { message }), 3000);
  const paged = paging(view, PAGE);
  const draw = (/** @type {Account} */ { message: id, state, about, notes, bots }) => {
    const shown = bots.filter((it) => matches(wanted, it.bot, botName(it.bot)));
    shown.sort((one, other) => ORDER.indexOf(one.state) - ORDER.indexOf(other.state));
    const where =
      about &&
      ` · from ${about.author} in ${about.place.server ? channelName(about.place.channel) : "a direct message"}`;
    return [
      text && h("blockquote.said", {}, text),
      h("p", {}, faint([`Message ${id} · ${words(state)}`, where])),
      notes.map((note) => notice("info", prose(note))),
      bots.length > PAGE &&
        search(
          "Find a bot",
          view.on((typed) => (wanted = typed)),
        ),
      paged(shown, (page) => page.map(botAccount)),
    ];
  };
  const box = dialog("Why", "drawer", () => h("div.body", {}, loaded(account, draw)));
  box.closed.then(() => view.close());
}

/** @param {BotAccount} account */
function botAccount({ bot, state, because, reason, decided_by, trail, replies, change }) {
  /** @type {[string, Child][]} */
  const facts = [
    ["Because", because && prose(because)],
    ["Rule", reason && [h("code", {}, reason), `, of ${decided_by}`]],
    ["Work", trail.join("\n")],
    ["Replies", replies.join(", ")],
    ["To change it", change && prose(change)],
  ];
  const given = facts.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h(
    "article.account",
    { "data-key": bot },
    h("header", {}, botLabel(bot), badge(...STATES[state])),
    h("dl", {}, given),
  );
}
