// For tests/bench/dashboard.rs. Times are the browser's own, up to the frame that shows the result.

import { DESKTOP, launch, shown, visit } from "./support/chromium.mjs";
import { required } from "./support/fleet.mjs";
import { serve } from "./support/model.mjs";

const RUNS = 7;
const PAGES = ["overview", "bots", "supervision", "decisions", "memory"];

/** Runs in the page, and gives the time at which `selector` has been drawn. @param {string} selector @returns {Promise<number>} */
function drawn(selector) {
  return new Promise((resolve) => {
    const look = () =>
      document.querySelector(selector) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
}

const link = required("GREENROOM_LINK", "a sign-in link");
const browser = await launch();
const blank = await serve((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>blank"));
const tab = await (await browser.newContext({ viewport: DESKTOP })).newPage();
/** @type {[name: string, target: number | null, millis: number[]][]} */
const rows = [];

/** @param {string} name @param {number | null} target @param {(run: number) => Promise<number>} time */
async function measure(name, target, time) {
  const millis = [];
  for (let run = 0; run < RUNS; run++) millis.push(await time(run));
  rows.push([name, target, millis]);
}

/** From the start of the navigation. @param {string} url @param {string} selector */
async function load(url, selector) {
  await tab.goto("about:blank");
  await tab.goto(url, { waitUntil: "commit" });
  return tab.evaluate(drawn, selector);
}

/** From the input that `act` gives. @param {() => Promise<unknown>} act @param {string} selector */
async function respond(act, selector) {
  const input = tab.evaluate(
    () =>
      new Promise((resolve) =>
        ["input", "click"].forEach((type) => addEventListener(type, (it) => resolve(it.timeStamp), { once: true })),
      ),
  );
  const [began, ended] = await Promise.all([input, tab.evaluate(drawn, selector), act()]);
  return ended - Number(began);
}

try {
  await tab.goto(link);
  await shown(tab, "overview");
  await (await tab.context().newCDPSession(tab)).send("Network.setCacheDisabled", { cacheDisabled: true });
  for (const page of PAGES) {
    const whole = `main[data-page="${page}"]:has(.panel):not(:has([aria-busy="true"]))`;
    await measure(`Dashboard, 1,000 bots and 100,000 memories: loading ${page}`, 1000, () =>
      load(`${link.split("#")[0]}#/${page}`, whole),
    );
  }
  await measure("Dashboard: the next page of memories", 200, (run) =>
    respond(() => tab.getByRole("button", { name: "Next" }).click(), `li[data-key="${100_000 - 25 * (run + 1)}"]`),
  );
  await measure("Dashboard: searching all memories, with the pause after typing", null, (run) =>
    respond(() => tab.getByLabel("Search memories").fill(`team ${500 + run},`), `li[data-key="${500 + run}"]`),
  );
  await visit(tab, "supervision");
  await measure("Dashboard: a key in the tree's filter", 100, (run) =>
    respond(() => tab.getByLabel("Find an actor").fill(`bot${500 + run}`), `[aria-label="Pause bot${500 + run}"]`),
  );
  await measure("Baseline: loading a blank page", null, () => load(blank.url, "p"));
  console.log(JSON.stringify(rows));
} finally {
  await browser.close();
  blank.close();
}
