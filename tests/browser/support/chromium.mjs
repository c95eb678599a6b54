// Chromium, with pages that remember whatever goes wrong in them.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DEADLINE, required } from "./fleet.mjs";

/** @typedef {import("playwright-core").Page} Tab */

export const DESKTOP = { width: 1360, height: 860 };
export const PHONE = { width: 390, height: 844 };
const WEB = fileURLToPath(new URL("../../../core/web/", import.meta.url));

export function launch() {
  const tools = required("GREENROOM_BROWSER_TOOLS", "the folder that scripts/browser.sh prints");
  /** @type {typeof import("playwright-core")} */
  const { chromium } = createRequire(join(tools, "index.js"))("playwright-core");
  const folders = (process.env.PATH ?? "").split(delimiter);
  const installed = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = process.env.GREENROOM_CHROMIUM ?? installed.find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH; install it, or set GREENROOM_CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-sync"] });
}

/** Runs in the page. No step expects one, and a change that worked may still be said to have failed. */
function reportBadToasts() {
  const isBad = (/** @type {Node} */ it) => it instanceof Element && it.matches(".toast.bad");
  const report = (/** @type {MutationRecord} */ { addedNodes }) =>
    [...addedNodes].filter(isBad).forEach((it) => console.error(`a toast: ${it.textContent}`));
  addEventListener("DOMContentLoaded", () => {
    const shelf = document.getElementById("toasts");
    if (shelf) new MutationObserver((changes) => changes.forEach(report)).observe(shelf, { childList: true });
  });
}

/** In a profile of its own. @param {import("playwright-core").Browser} browser */
export async function newTab(browser) {
  const context = await browser.newContext({ viewport: DESKTOP, locale: "en-GB" });
  context.setDefaultTimeout(DEADLINE);
  if (process.env.GREENROOM_ASSETS_FROM_DISK) {
    await context.route("**/assets/**", (route) =>
      route.fulfill({ path: join(WEB, "assets", route.request().url().split("/assets/")[1]) }),
    );
  }
  /** @type {string[]} */
  const faults = [];
  await context.addInitScript(reportBadToasts);
  const tab = await context.newPage();
  tab.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  tab.on("dialog", (box) => faults.push(`a script ran: ${box.message()}`) && box.dismiss());
  // A refusal is logged too, and the tests look at those themselves.
  tab.on(
    "console",
    (entry) =>
      entry.type() === "error" && !entry.text().startsWith("Failed to load resource") && faults.push(entry.text()),
  );
  tab.on(
    "request",
    (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(`asked for ${request.url()}`),
  );
  return { tab, faults };
}

/** Waits until the page has all that it reads. @param {Tab} tab @param {string} page */
export const shown = (tab, page) =>
  tab.locator(`main[data-page="${page}"]:has(.panel):not(:has([aria-busy="true"]))`).waitFor();

/** @param {Tab} tab @param {string} page @param {string} [query] */
export async function visit(tab, page, query = "") {
  await tab.evaluate((hash) => (location.hash = hash), `#/${page}${query}`);
  await shown(tab, page);
}

/** @param {Tab | import("playwright-core").Locator} within @param {string} name */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();

/** @param {Tab | import("playwright-core").Locator} within @param {string | RegExp} text */
export const sees = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

/** The one in front. @param {Tab} tab */
export const dialog = (tab) => tab.locator("dialog[open]").last();

/** Kept in GREENROOM_SHOTS, if that is set, for a person to look at. @param {Tab} tab @param {string} name */
export async function snap(tab, name) {
  const folder = process.env.GREENROOM_SHOTS;
  if (folder) await tab.screenshot({ path: join(folder, `${name}.png`), fullPage: !(await dialog(tab).count()) });
}
