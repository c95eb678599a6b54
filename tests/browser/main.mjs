// Drives every page in Chromium. Each step builds on those before it. docs/dashboard.md says how to run it by hand.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as context from "./context.mjs";
import * as live from "./live.mjs";
import * as looks from "./looks.mjs";
import * as peers from "./peers.mjs";
import * as sessions from "./sessions.mjs";
import { launch, newTab, snap } from "./support/chromium.mjs";
import { rehearse } from "./support/rehearsal.mjs";

/** @typedef {{ browser: import("playwright-core").Browser, tab: import("playwright-core").Page, fleet: import("./support/fleet.mjs").Fleet }} Scene */
/** @typedef {Record<string, (scene: Scene) => Promise<unknown>>} Steps */

test("the dashboard", async (suite) => {
  const browser = await launch();
  suite.after(() => browser.close());
  const { fleet, close } = await rehearse();
  suite.after(close);
  const { tab, faults } = await newTab(browser);
  for (const [name, step] of Object.entries({
    ...sessions.first,
    ...live.steps,
    ...context.steps,
    ...peers.steps,
    ...looks.steps,
    ...sessions.last,
  })) {
    await suite.test(name, async () => {
      await step({ browser, tab, fleet }).catch(async (error) => {
        await snap(tab, `failed ${name}`);
        await tab.reload();
        await tab.locator("h1").waitFor();
        throw error;
      });
      assert.deepEqual(faults.splice(0), []);
    });
  }
});
