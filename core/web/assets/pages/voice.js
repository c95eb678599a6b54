import { send } from "../api.js";
import { attempt, form } from "../dialog.js";
import { h } from "../dom.js";
import { feedList, followFeed } from "../feed.js";
import { botName, fleet } from "../fleet.js";
import { counted, some, words } from "../format.js";
import { icon } from "../icons.js";
import { withNode } from "../nodes.js";
import { badge, botLabel, button, empty, faint, loaded, notice, paging, panel, prose, select } from "../widgets.js";

const MODES = ["wake_word", "focus", "open_mic", "group"];
const LINKS = ["joined", "encrypted", "listening", "heard", "transcribed", "routed", "answered", "played"];

/** @param {object} what */
const order = (what) => attempt(send("POST", "voice", what), ({ done }) => done);

/** @type {Page} */
export default function voice(view) {
  const feed = followFeed(view, 100);
  const paged = paging(view, 10);
  const said = (/** @type {FeedItem[]} */ all) => {
    const items = all.filter((item) => fleet.status.rooms.some((it) => it.name === item.channel)).slice(0, 10);
    return items.length ? feedList(items) : empty("voice", "Nothing has been said in a room lately");
  };
  return () =>
    fleet.status.rooms.length
      ? [paged(fleet.status.rooms, (page) => page.map(room)), panel("Lately in the rooms", null, loaded(feed, said))]
      : panel(
          null,
          null,
          empty("voice", "This fleet has no voice rooms", "Give a channel `mode: voice`, and a bot a `voice`."),
        );
}

/** @param {Room} status */
function room({ name, listen, people, paused, floor, sessions }) {
  const present = new Set(sessions.map((session) => session.bot));
  const absent = fleet.inventory.bots.filter((bot) => bot.has_voice && !present.has(bot.key)).map((bot) => bot.key);
  const invite = () =>
    form("Bring a bot in", [{ name: "bot", label: "Bot", options: absent }], "Join", ({ bot }) =>
      send("POST", "voice", { command: "join", bot, room: name }),
    );
  const tools = [
    select(
      `How ${name} listens`,
      MODES.map((mode) => [mode, words(mode)]),
      listen,
      (mode) => order({ command: "listen", room: name, mode }),
    ),
    button("Bring a bot in", invite, { icon: "plus", disabled: !absent.length }),
  ];
  const voices = [
    floor.holder && `${some([botName(floor.holder)])} has the floor`,
    floor.speaking.length && `${some(floor.speaking)} ${floor.speaking.length > 1 ? "are" : "is"} speaking`,
  ];
  const speakers = voices.filter(Boolean).join(", and ") || "The floor is free";
  const company = people
    ? `${counted(people, "person", "people")}: ${some([...floor.speaking, ...floor.silent], people, 8)}`
    : "No person is in the room.";
  return panel(
    h("bdi", {}, name),
    tools,
    paused && notice("warn", `Paused, because ${paused}.`),
    h(
      floor.holder || floor.speaking.length ? "div.floor.taken" : "div.floor",
      {},
      h("span.meter", {}, h("i"), h("i"), h("i"), h("i")),
      h("span.lines", {}, h("strong", {}, speakers), faint(company)),
    ),
    h(
      "ul.rows",
      {},
      sessions.map((session) => seat(session, session.bot === floor.holder)),
    ),
  );
}

/** @param {Room["sessions"][number]} session @param {boolean} hasFloor */
function seat({ bot, links, trouble }, hasFloor) {
  const say = () =>
    form("Say something aloud", [{ name: "text", label: "Text", rows: 3, required: true }], "Say", ({ text }) =>
      send("POST", "voice", { command: "say", bot, text }),
    );
  const step = (/** @type {string} */ name) =>
    h(
      links[name] ? "span.chip.proven" : "span.chip",
      { title: links[name] ? "Seen to work" : "Not yet seen in this call" },
      links[name] && icon("check"),
      name,
    );
  return h(
    "li.seat",
    { "data-key": bot },
    botLabel(bot, hasFloor ? badge("speaking", "good") : withNode(bot)),
    h("div.lines", {}, h("div.marks", {}, LINKS.map(step)), trouble && h("small.failure", {}, prose(trouble))),
    h(
      "div.tools",
      {},
      button("Say", say, { name: `Have ${bot} say something` }),
      button("Leave", () => order({ command: "leave", bot }), { name: `Have ${bot} leave` }),
    ),
  );
}
