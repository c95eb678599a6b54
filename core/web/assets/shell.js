// All that is around a page, and what shows in place of it before signing in.

import { lift } from "./actions.js";
import { explain, isRefusal, signOut } from "./api.js";
import { attempt } from "./dialog.js";
import { h } from "./dom.js";
import { fleet, fleetState } from "./fleet.js";
import { icon } from "./icons.js";
import { needsAttention, scopeNote } from "./nodes.js";
import { offeredRoutes } from "./routes.js";
import { badge, button, faint, link, notice, prose } from "./widgets.js";

/** @import { Route } from "./routes.js" */

const root = document.documentElement;

/** @param {"system" | "light" | "dark"} theme */
export function setTheme(theme) {
  root.dataset.theme = theme;
  localStorage.setItem("greenroom theme", theme);
}

export function switchTheme() {
  const { theme } = root.dataset;
  const isDark = theme === "dark" || (theme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  setTheme(isDark ? "light" : "dark");
}

export const leave = () => attempt(signOut(), "You are signed out.");

/** On a phone. @param {boolean} isOpen */
export function showMenu(isOpen) {
  root.classList.toggle("menu-open", isOpen);
  if (isOpen) document.querySelector("nav")?.querySelector("a")?.focus();
}

/** @param {Route | undefined} route @param {number} visit @param {Child} page @param {unknown} lostTouch @param {() => void} openPalette */
export function shell(route, visit, page, lostTouch, openPalette) {
  const [state, tone] = fleetState();
  const shortcut = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";
  const find = { type: "button", onclick: openPalette, "aria-label": "Search and commands" };
  return h(
    "div.shell",
    {},
    h("button.skip", { onclick: () => document.querySelector("main")?.focus() }, "Skip to the page"),
    sidebar(route),
    h("div.scrim", { onclick: () => showMenu(false) }),
    h(
      "div.column",
      {},
      h(
        "header.top",
        {},
        button("", () => showMenu(true), { icon: "menu", name: "Menu", look: "plain menu" }),
        h("div.heading", {}, h("h1", {}, route?.title ?? "Not found"), faint(route?.about)),
        lostTouch ? badge("Offline", "bad") : badge(state, tone),
        h("button.find", find, icon("search"), h("span", {}, "Search"), h("kbd", {}, shortcut)),
      ),
      h("div.banners", {}, banner(lostTouch)),
      h(
        "main",
        { tabindex: -1, "data-key": visit, "data-page": route?.id, class: lostTouch ? "frozen" : null },
        scopeNote(route?.id),
        page,
      ),
    ),
  );
}

/** @param {unknown} lostTouch */
function banner(lostTouch) {
  if (lostTouch) return notice("bad", [prose(explain(lostTouch)), " This is how it last stood. Trying again…"]);
  const cutOff = fleet.status.cluster?.cut_off;
  if (cutOff) {
    const effect = " It sends nothing until it has a lease, and shows the other nodes as it last saw them.";
    return notice("bad", ["This node is cut off. ", prose(explain(cutOff)), effect]);
  }
  return fleet.status.holds.out && notice("warn", "The fleet is out: no bot connects.", button("Bring it back", lift));
}

/** @param {Route | undefined} current */
function sidebar(current) {
  const { troubles, rehearsal, version, cluster } = fleet.status;
  /** @type {Record<string, number>} */
  const counts = {
    overview: troubles.length,
    approvals: fleet.questions.length,
    nodes: cluster?.nodes.filter(needsAttention).length ?? 0,
  };
  const item = (/** @type {Route} */ route, /** @type {number} */ index, /** @type {Route[]} */ all) => [
    route.section !== all[index - 1]?.section && h("span.section", {}, route.section),
    h(
      "a",
      { href: link(route.id), "aria-current": route === current ? "page" : null, onclick: () => showMenu(false) },
      icon(route.icon),
      route.title,
      counts[route.id] > 0 && h("span.count", {}, counts[route.id]),
    ),
  ];
  return h(
    "aside.sidebar",
    {},
    h("div.brand", {}, logo(), h("strong", {}, "Greenroom"), rehearsal && h("span.mode", {}, "Rehearsal")),
    h("nav", { "aria-label": "Pages" }, offeredRoutes().map(item)),
    h(
      "footer",
      {},
      faint(cluster ? `${cluster.node} · v${version}` : `v${version}`),
      button("", switchTheme, { icon: "theme", name: "Switch between light and dark", look: "plain" }),
      button("", leave, { icon: "leave", name: "Sign out", look: "plain" }),
    ),
  );
}

const logo = () => h("img.logo", { src: "assets/icon.svg", alt: "" });

/** @param {unknown} error Why there is no status. @param {unknown} linkError Why the last link failed. */
export function gate(error, linkError) {
  if (!error) return h("main.gate", { "aria-busy": "true", "aria-label": "Loading" }, logo());
  const content = isRefusal(error, 401)
    ? [
        h("h1", {}, "Sign in to Greenroom"),
        h("p", {}, "Run this beside the fleet's file, and open the link that it prints."),
        h("pre", {}, "greenroom dashboard"),
        h("p.faint", {}, prose("In a rehearsal, type `/dashboard`. A link works once.")),
        linkError ? notice("bad", prose(explain(linkError))) : null,
      ]
    : [h("h1", {}, "Waiting for the fleet"), h("p", {}, prose(explain(error)))];
  return h("main.gate", {}, h("div.door", {}, logo(), content));
}
