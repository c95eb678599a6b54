// The palette and the keyboard's shortcuts.

import * as actions from "./actions.js";
import { get } from "./api.js";
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { botName, fleet, isPaused } from "./fleet.js";
import { cut, matches } from "./format.js";
import { icon } from "./icons.js";
import { withNode } from "./nodes.js";
import { offeredRoutes } from "./routes.js";
import { leave, setTheme, showMenu, switchTheme } from "./shell.js";
import { faint, link } from "./widgets.js";

/** @typedef {{ label: string, icon: import("./icons.js").Icon, hint?: string, run: () => unknown }} Command */

const SHOWN = 30;
const CHORD_WITHIN = 1500;

/** @param {string} page @param {Record<string, string | number>} [params] */
const go = (page, params) => () => (location.hash = link(page, params));

/** @param {() => boolean} isSignedIn */
export function listenToKeys(isSignedIn) {
  let chordEnds = 0;
  addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, altKey, target, timeStamp } = event;
    if (!isSignedIn()) return;
    if (key === "Escape") showMenu(false);
    const open = /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog[open]"));
    if ((ctrlKey || metaKey) && key.toLowerCase() === "k") {
      event.preventDefault();
      if (!open) openPalette();
      else if (open.classList.contains("palette")) open.close();
    }
    if (
      open ||
      ctrlKey ||
      metaKey ||
      altKey ||
      (target instanceof Element && target.matches("input, textarea, select"))
    )
      return;
    const isChord = timeStamp < chordEnds;
    chordEnds = key === "g" && !isChord ? timeStamp + CHORD_WITHIN : 0;
    const route = isChord && offeredRoutes().find((it) => it.key === key);
    if (route) go(route.id)();
    else if (key === "?") showShortcuts();
    else if (key === "/")
      /** @type {HTMLElement | null} */ (document.querySelector("main input, main textarea"))?.focus();
    else return;
    event.preventDefault();
  });
}

export function openPalette() {
  let [typed, chosen, timer] = ["", 0, 0];
  let found = commandsFor(typed);
  const run = (/** @type {Command} */ command) => {
    box.close();
    command.run();
  };
  const oninput = (/** @type {any} */ event) => {
    const asked = (typed = event.target.value.trim());
    [found, chosen] = [commandsFor(typed), 0];
    box.redraw();
    clearTimeout(timer);
    timer = window.setTimeout(async () => {
      const more = asked.length > 2 ? await recalled(asked).catch(() => []) : [];
      if (asked !== typed) return;
      found = [...commandsFor(typed), ...more];
      box.redraw();
    }, 200);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !found.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return run(found[chosen]);
    chosen = (chosen + step + found.length) % found.length;
    box.redraw();
    box.element.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  };
  const option = (/** @type {Command} */ command, /** @type {number} */ index) =>
    h(
      "li",
      {
        role: "option",
        id: `command-${index}`,
        "aria-selected": String(index === chosen),
        onclick: () => run(command),
      },
      icon(command.icon),
      h("bdi", {}, command.label),
      faint(command.hint),
    );
  const roles = { role: "combobox", "aria-expanded": "true", "aria-controls": "commands", "aria-label": "Command" };
  const placeholder = "A page, a bot, a memory, or a message's link";
  const box = dialog("Search and commands", "palette", () => [
    h("input", {
      ...roles,
      "aria-activedescendant": `command-${chosen}`,
      placeholder,
      autofocus: true,
      oninput,
      onkeydown,
    }),
    h("ul", { id: "commands", role: "listbox", "aria-label": "Commands" }, found.map(option)),
    h("footer", {}, faint(found.length ? "↑ ↓ to choose, Enter to run, Esc to close" : "Nothing matches.")),
  ]);
  box.element.onclick = (event) => event.target === box.element && box.close();
}

/** @param {string} typed @returns {Command[]} */
function commandsFor(typed) {
  if (/\d{15,}\/?$/.test(typed))
    return [{ label: "Explain this message", icon: "pulse", run: go("decisions", { why: typed }) }];
  /** @type {Command[]} */
  const general = [
    ...offeredRoutes().map((it) => ({ label: it.title, icon: it.icon, hint: `g ${it.key}`, run: go(it.id) })),
    { label: "Reload the files", icon: "restart", run: actions.reload },
    { label: "Roll back", icon: "history", run: actions.rollBack },
    fleet.status.holds.out
      ? { label: "Bring the fleet back", icon: "play", run: actions.lift }
      : { label: "Take the fleet out", icon: "alert", run: actions.takeOut },
    { label: "Switch between light and dark", icon: "theme", run: switchTheme },
    { label: "Follow the system's theme", icon: "theme", run: () => setTheme("system") },
    { label: "Keyboard shortcuts", icon: "info", hint: "?", run: showShortcuts },
    { label: "Sign out", icon: "leave", run: leave },
  ];
  /** @returns {Command[]} */
  const ofBot = (/** @type {BotStatus} */ { name: bot }) => [
    isPaused(bot)
      ? { label: `Resume ${botName(bot)}`, icon: "play", hint: withNode(bot, bot), run: () => actions.resume(bot) }
      : { label: `Pause ${botName(bot)}`, icon: "pause", hint: withNode(bot, bot), run: () => actions.pause(bot) },
    { label: `Restart ${botName(bot)}`, icon: "restart", hint: withNode(bot, bot), run: () => actions.restart(bot) },
    { label: `Edit the persona of ${botName(bot)}`, icon: "person", hint: bot, run: go("personas", { bot }) },
  ];
  const fits = (/** @type {Command} */ it) =>
    typed.split(/\s+/).every((word) => matches(word, it.label, it.hint ?? ""));
  return [...general, ...(typed ? fleet.status.bots.flatMap(ofBot) : [])].filter(fits).slice(0, SHOWN);
}

/** @param {string} q @returns {Promise<Command[]>} */
async function recalled(q) {
  /** @type {Record<string, [string, Command["icon"]]>} */
  const homes = {
    memory: ["memory", "memory"],
    journal: ["journal", "journal"],
    fact: ["facts", "tag"],
    file: ["files", "file"],
  };
  /** @type {Items<{ kind: string, name: string, text: string }>} */
  const { items } = await get("recall", { q, limit: 5, kind: Object.keys(homes).join() });
  return items.map(({ kind, name, text }) => {
    const [page, glyph] = homes[kind];
    const start = text.split("\n")[0].slice(0, 40).toWellFormed();
    return {
      label: cut(name ? `${name}: ${text}` : text, 120),
      icon: glyph,
      hint: kind,
      run: go(page, { q: name || start }),
    };
  });
}

function showShortcuts() {
  const all = [
    ["Ctrl K", "Search and commands"],
    ["/", "The page's first field"],
    ["Ctrl Enter", "Save"],
    ...offeredRoutes().map((route) => [`g ${route.key}`, route.title]),
  ];
  const row = (/** @type {string[]} */ [keys, meaning]) => h("div", {}, meaning, h("kbd", {}, keys));
  dialog("Keyboard shortcuts", "sheet", () => h("div.body.shortcuts", {}, all.map(row)));
}
