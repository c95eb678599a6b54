// Every page, now full of hostile text, at both widths and in both themes.

import assert from "node:assert/strict";
import { DESKTOP, PHONE, press, shown, snap } from "./support/chromium.mjs";

/** Runs in the page. */
function flaws() {
  const all = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)];
  const isNameless = (/** @type {Element} */ it) =>
    !it.textContent?.trim() && !it.getAttribute("aria-label") && !it.hasAttribute("hidden");
  const spills = (/** @type {Element} */ it) => it.scrollWidth > it.clientWidth + 1;
  return [
    ...all("html, .panel")
      .filter(spills)
      .map((it) => `too wide: ${it.textContent?.slice(0, 40)}`),
    ...all("body script, main img, main b, [onerror]").map((it) => `markup: ${it.nodeName} ${it.className}`),
    ...all("a, button, input, select, textarea")
      .filter(isNameless)
      .map((it) => `no name: ${it.nodeName} ${it.className}`),
    ...all("main .notice.bad").map((it) => `error: ${it.textContent}`),
    ...(document.body.innerText.match(/\bundefined\b|\bNaN\b|\[object /) ?? []),
  ];
}

/** @param {import("playwright-core").Page} tab @param {string} label @param {boolean} isPhone */
export async function tour(tab, label, isPhone) {
  const pages = await tab
    .locator("nav a")
    .evaluateAll((links) => links.map((link) => link.getAttribute("href")?.slice(2) ?? ""));
  assert.equal(pages.length, 19);
  const found = [];
  for (const page of pages) {
    if (isPhone) await press(tab, "Menu");
    await tab.locator(`nav a[href="#/${page}"]`).click();
    await shown(tab, page);
    found.push(...(await tab.evaluate(flaws)).map((flaw) => `${page}: ${flaw}`));
    for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
      await tab.emulateMedia({ colorScheme });
      await snap(tab, `${label}-${colorScheme}-${page}`);
    }
  }
  assert.deepEqual(found, []);
}

/** For a state that the tours do not meet. @param {import("playwright-core").Page} tab @param {string} label */
export async function fitsBothWidths(tab, label) {
  for (const [width, size] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    await tab.setViewportSize(size);
    assert.deepEqual(await tab.evaluate(flaws), []);
    await snap(tab, `${label}-${width}`);
  }
}

/** @type {import("./main.mjs").Steps} */
export const steps = {
  "every page fits a desktop, and text stays text": ({ tab }) => tour(tab, "desktop", false),

  async "every page fits a phone"({ tab }) {
    await tab.setViewportSize(PHONE);
    await tour(tab, "phone", true).finally(() => tab.setViewportSize(DESKTOP));
  },
};
