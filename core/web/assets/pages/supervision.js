import { botControls } from "../actions.js";
import { h } from "../dom.js";
import { botState, fleet, walk } from "../fleet.js";
import { matches, number } from "../format.js";
import { icon } from "../icons.js";
import { badge, empty, paging, panel, search, segments } from "../widgets.js";

/** An actor with more children than this shows them closed. */
const CROWD = 12;
const DEEPEST = 5;
/** These branches come first. The rest are in the order in which they start. */
const FOREMOST = ["bots", "channels", "rooms", "services", "mcp_servers", "agent_pool"];
/** @type {Record<Actor["state"], Tone>} */
const TONES = { up: "good", restarting: "warn", parked: "bad" };

/** @typedef {{ actor: Actor, key: string, depth: number, isOpen: boolean }} Row */

/** @param {Actor} actor */
const rank = ({ kind }) => (FOREMOST.includes(kind) ? FOREMOST.indexOf(kind) : FOREMOST.length);

/** It counts since the fleet started, as the other pages do. An actor's own count begins again with its parent. */
function restartCounter() {
  const label = (/** @type {{ kind: string, name: string }} */ { kind, name }) => `${kind} ${name}`;
  const totals = new Map(fleet.status.restarts.map((it) => [label(it), it.count]));
  // Namesakes, such as direct messages, share one total, which says nothing of any one of them.
  for (const [name, actors] of Map.groupBy(totals.size ? walk(fleet.status.tree) : [], label)) {
    if (actors.length > 1) totals.delete(name);
  }
  return (/** @type {Actor} */ actor) => totals.get(label(actor)) ?? actor.restarts;
}

/** @type {Page} */
export default function supervision(view) {
  let [wanted, shown] = ["", "all"];
  /** What the operator has opened or closed. @type {Map<string, boolean>} */
  const chosen = new Map();
  const paged = paging(view, 100);
  let restartsOf = restartCounter();
  const isTroubled = (/** @type {Actor} */ it) => it.state !== "up" || restartsOf(it) > 0 || it.mailbox_depth > 0;
  const fits = (/** @type {Actor} */ it) => matches(wanted, it.kind, it.name) && (shown === "all" || isTroubled(it));

  /** An actor shows if it fits, or leads to one that does.
   * @param {Actor} actor @param {string} parent @param {number} depth @param {boolean} isInCrowd @returns {Row[]} */
  const rows = (actor, parent, depth, isInCrowd) => {
    const [key, isFiltered] = [`${parent}/${actor.kind} ${actor.id}`, wanted !== "" || shown !== "all"];
    const isOpen = isFiltered || (chosen.get(key) ?? !isInCrowd);
    const isCrowded = depth > 0 && actor.children.length > CROWD;
    const children = depth ? actor.children : actor.children.toSorted((one, other) => rank(one) - rank(other));
    const below = isOpen ? children.flatMap((child) => rows(child, key, depth + 1, isCrowded)) : [];
    return !isFiltered || below.length || fits(actor) ? [{ actor, key, depth, isOpen }, ...below] : [];
  };

  const line = (/** @type {Row} */ { actor, key, depth, isOpen }) => {
    const { kind, name, state, mailbox_depth, last_failure, children } = actor;
    const bot = kind === "bot" ? fleet.status.bots.find((it) => it.name === name) : undefined;
    const toggle = {
      "aria-expanded": String(isOpen),
      "aria-label": `Children of ${kind} ${name}`,
      onclick: view.on(() => chosen.set(key, !isOpen)),
    };
    const figure = (/** @type {number} */ value) =>
      h("td", { class: value ? "figure raised" : "figure faint" }, number(value));
    return h(
      "tr",
      { "data-key": key },
      h(
        "td.lead",
        {},
        h(
          "div.branch",
          {},
          Array.from({ length: Math.min(depth, DEEPEST) }, () => h("i")),
          children.length ? h("button.twist", toggle, icon("chevron")) : h("span.twist"),
          h(
            "span.lines",
            {},
            h(
              "span",
              {},
              h("span.kind", {}, kind),
              name !== kind && h("bdi.name", {}, name),
              !isOpen && children.length > 0 && h("span.chip", {}, number(children.length)),
            ),
            last_failure && h("small.failure", {}, `Last failure: ${last_failure}`),
          ),
        ),
      ),
      h("td", {}, bot && state === "up" ? badge(...botState(bot)) : badge(state, TONES[state])),
      figure(restartsOf(actor)),
      figure(mailbox_depth),
      h("td.controls", {}, h("div", {}, bot && botControls(name, false))),
    );
  };
  const head = () =>
    h(
      "tr",
      {},
      h("th", {}, "Actor"),
      h("th", {}, "State"),
      h("th.figure", {}, "Restarts"),
      h("th.figure", {}, "Mailbox"),
      h("th.controls", {}, "Controls"),
    );

  return () => {
    restartsOf = restartCounter();
    const all = fleet.status.tree ? rows(fleet.status.tree, "", 0, false) : [];
    const nothing =
      wanted || shown === "all"
        ? empty("search", "No actor matches")
        : empty("check", "Nothing has restarted, and no mailbox is waiting");
    return [
      h(
        "div.toolbar",
        {},
        search(
          "Find an actor",
          view.on((text) => (wanted = text.trim())),
        ),
        segments(
          "Show",
          [
            ["all", "All"],
            ["troubled", "Restarted or busy"],
          ],
          shown,
          view.on((it) => (shown = it)),
        ),
      ),
      panel(
        null,
        null,
        all.length
          ? paged(all, (page) => h("table.tree", {}, h("thead", {}, head()), h("tbody", {}, page.map(line))))
          : nothing,
      ),
    ];
  };
}
