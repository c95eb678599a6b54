import { h } from "../dom.js";
import { feedList, followFeed, placeName } from "../feed.js";
import { botName } from "../fleet.js";
import { matches } from "../format.js";
import { explainMessage } from "../why.js";
import { button, empty, loaded, paging, panel, search, segments } from "../widgets.js";

const KEPT = 300;

/** @type {Record<string, (states: string[]) => boolean>} */
const KINDS = {
  all: () => true,
  answered: (states) => states.includes("answered") || states.includes("answering"),
  silent: (states) => states.every((state) => state === "silent"),
  failed: (states) => states.includes("failed"),
};

/** @type {Page} */
export default function decisions(view) {
  let [wanted, kind] = ["", "all"];
  /** @type {FeedItem[] | undefined} */
  let held;
  const feed = followFeed(view, KEPT);
  const paged = paging(view);
  const asked = view.params.get("why");
  if (asked) {
    history.replaceState(null, "", "#/decisions");
    explainMessage(asked);
  }

  const fits = (/** @type {FeedItem} */ { text, author_name, place, groups }) =>
    KINDS[kind](groups.map((group) => group.state)) &&
    matches(
      wanted,
      text ?? "",
      author_name ?? "",
      placeName(place),
      ...groups.flatMap((it) => [it.because, ...it.bots.map(botName)]),
    );
  const draw = (/** @type {FeedItem[]} */ live) => {
    const items = (held ?? live).filter(fits);
    if (items.length) return paged(items, feedList);
    return live.length
      ? empty("search", "No recent message matches")
      : empty("pulse", "Nothing has been said yet", "Each message shows here as the bots decide on it.");
  };
  const onsubmit = (/** @type {any} */ event) => {
    event.preventDefault();
    explainMessage(event.target.elements.message.value.trim());
  };
  const field = {
    name: "message",
    required: true,
    autocomplete: "off",
    "aria-label": "A message's link or id",
    placeholder: "A message's link or id",
  };
  return () => [
    h(
      "div.toolbar",
      {},
      search(
        "Filter the feed",
        view.on((text) => (wanted = text)),
      ),
      segments(
        "Show",
        [
          ["all", "All"],
          ["answered", "Answered"],
          ["silent", "Unanswered"],
          ["failed", "Failed"],
        ],
        kind,
        view.on((it) => (kind = it)),
      ),
      button(
        held ? "Go live" : "Hold",
        view.on(() => (held = held ? undefined : feed.data)),
        { icon: held ? "play" : "pause" },
      ),
      h("form.inline.end", { onsubmit }, h("input", field), h("button.button", {}, "Explain")),
    ),
    panel(null, null, loaded(feed, draw)),
  ];
}
