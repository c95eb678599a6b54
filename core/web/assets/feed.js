// The live feed of decisions.

import { get } from "./api.js";
import { h } from "./dom.js";
import { botName, channelName } from "./fleet.js";
import { some } from "./format.js";
import { explainMessage } from "./why.js";
import { ago, avatar, badge, button, faint, prose } from "./widgets.js";

/** @type {Record<string, [string, Tone]>} */
const STATES = {
  answered: ["answered", "good"],
  answering: ["answering", "info"],
  failed: ["failed", "bad"],
  silent: ["silent", "quiet"],
};

/** Newest first. @param {import("./view.js").View} view @param {number} kept */
export function followFeed(view, kept) {
  /** @type {FeedItem[]} */
  let items = [];
  /** @type {number | undefined} */
  let after;
  return view.load(async () => {
    /** @type {{ serial: number, items: FeedItem[] }} */
    const news = await get("feed", { after, limit: kept });
    after = news.serial;
    const merged = new Map([...items, ...news.items].map((item) => [item.id, item]));
    items = [...merged.values()].sort((one, other) => (BigInt(one.id) < BigInt(other.id) ? 1 : -1)).slice(0, kept);
    return items;
  }, 1000);
}

/** @param {Place} place */
export const placeName = ({ server, parent, channel }) =>
  server ? channelName(parent ?? channel) + (parent ? " › thread" : "") : "a direct message";

/** @param {FeedItem[]} items */
export const feedList = (items) => h("ol.feed", {}, items.map(feedItem));

/** @param {FeedItem} item */
function feedItem(item) {
  const occasion = item.groups.find((group) => ["schedule", "handoff", "button"].includes(group.reason))?.reason;
  const author = item.author_name ?? (occasion ? `A ${occasion}` : `User ${item.author}`);
  const absent = item.deleted ? "It has been deleted." : occasion ? "No message began this turn." : "No text is kept.";
  return h(
    "li",
    { "data-key": item.id },
    avatar(author, author.toLowerCase()),
    h(
      "div.lines",
      {},
      h(
        "div.byline",
        {},
        h("bdi.name", {}, author),
        faint(["in ", h("bdi", {}, placeName(item.place)), " · ", ago(item.at)]),
      ),
      item.text ? h("p.said", {}, item.text) : h("p.faint", {}, absent),
      h("ul.verdicts", {}, item.groups.map(verdict)),
    ),
    button("Why", () => explainMessage(item.id, item.text), { look: "plain" }),
  );
}

/** @param {Group} group */
const verdict = ({ state, bots, count, because }) =>
  h("li", {}, badge(...STATES[state]), h("span", {}, some(bots.map(botName), count), faint([" · ", prose(because)])));
