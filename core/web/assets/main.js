// Signs in, keeps in touch with the fleet, and shows the page that the address names.

import { isRefusal, signIn } from "./api.js";
import { toast } from "./dialog.js";
import { render } from "./dom.js";
import { fleet, readFleet } from "./fleet.js";
import { listenToKeys, openPalette } from "./palette.js";
import { ROUTES } from "./routes.js";
import { gate, shell } from "./shell.js";
import { View } from "./view.js";
import { button, empty, notice } from "./widgets.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));

/** @type {{ route?: import("./routes.js").Route, view: View, draw: () => Child } | undefined} */
let page;
/** @type {unknown} */
let linkError;
/** @type {Pulse | undefined} */
let known;
/** Each gets fields of its own, so that none shows what was typed in another. */
let visits = 0;
let isDrawDue = false;

await takeLink();
const pulse = new View(new URLSearchParams(), onPulse).load(readFleet, 1000);
const isSignedIn = () => pulse.data !== undefined && !isRefusal(pulse.error, 401);
fleet.refresh = () => Promise.all([pulse.refresh(), page?.view.refresh()]);
listenToKeys(isSignedIn);
addEventListener("hashchange", async () => {
  if (await takeLink()) await pulse.refresh();
  if (isSignedIn()) await open();
});
// Another tab has signed in or out.
addEventListener("storage", (event) => event.key?.startsWith("greenroom key") && pulse.refresh());
redraw();

/** The code leaves the address first, so that it is in no bookmark. */
async function takeLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (code === null) return false;
  history.replaceState(null, "", "#/overview");
  linkError = await signIn(code).catch((error) => error);
  return true;
}

function onPulse() {
  if (!isSignedIn()) {
    page?.view.close();
    page = undefined;
  } else if (known && known.version !== fleet.status.version) {
    location.reload();
  } else if (!page || known?.started !== fleet.status.started) {
    if (page) toast("The fleet has restarted.");
    open();
  } else if (known.erasures !== fleet.status.erasures) {
    // Someone has been forgotten, and the page may hold their words.
    open();
  }
  known = pulse.data;
  // The status of a large fleet is itself large.
  pulse.every = known && known.bots.length > 200 ? 3000 : 1000;
  redraw();
}

async function open() {
  const [, id, query] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  const route = ROUTES.find((it) => it.id === (id || "overview"));
  const [view, previous] = [new View(new URLSearchParams(query), redraw), page];
  previous?.view.close();
  visits += 1;
  const opened = (page = { route, view, draw: /** @type {() => Child} */ (() => null) });
  document.title = `${route?.title ?? "Not found"} · Greenroom`;
  try {
    const module = await route?.load();
    if (view.signal.aborted) return;
    opened.draw = module?.default(view) ?? (() => empty("search", "There is no such page"));
  } catch {
    opened.draw = () =>
      notice(
        "bad",
        "This page could not be fetched.",
        button("Reload", () => location.reload()),
      );
  }
  draw();
  if (previous && previous.route !== route) scrollTo(0, 0);
  if (previous && !document.querySelector("main :focus"))
    document.querySelector("main")?.focus({ preventScroll: true });
}

function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    draw();
  });
}

function draw() {
  render(app, page ? shell(page.route, visits, page.draw(), pulse.error, openPalette) : gate(pulse.error, linkError));
}
