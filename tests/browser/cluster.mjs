// The dashboard of a cluster, which tests/program/dashboard/browser.rs starts and describes.
// usage: node cluster.mjs whole|cut-off LINK

import assert from "node:assert/strict";
import { fitsBothWidths } from "./looks.mjs";
import { dialog, launch, newTab, press, sees, shown, snap, visit } from "./support/chromium.mjs";

/** @typedef {import("playwright-core").Page} Tab */

/** @param {Tab} tab @param {string} name */
const nodeRow = (tab, name) => tab.locator("tr", { has: tab.locator(".name").getByText(name, { exact: true }) });

/** @param {Tab} tab */
async function whole(tab) {
  await sees(tab.locator(".scope"), "only those of this node, north");
  await fitsBothWidths(tab, "cluster-overview");
  await tab.locator('nav a[href="#/nodes"]').click();
  const [north, south] = [nodeRow(tab, "north"), nodeRow(tab, "south")];
  await sees(north, "this node");
  await sees(north, /^lead$/);
  await sees(south, /Differs from this node in .fleet\.yaml/);
  await sees(south, /^1 bot$/);
  await sees(tab, "1–10 of 1,000");
  await sees(tab.locator('tr[data-key="extra0"]'), /west/);
  await fitsBothWidths(tab, "cluster-nodes");

  await press(tab, "Drain south");
  await press(dialog(tab), "Cancel");
  await press(tab, "Drain south");
  await snap(tab, "cluster-drain");
  await press(dialog(tab), "Drain");
  await sees(tab, "south has handed over 1 bot");
  await sees(south, /^draining$/);
  await sees(north, /^2 bots$/);
  await press(tab, "Lift the drain of south");
  await press(dialog(tab), "Lift");
  await sees(south, /^up$/);

  await south.getByRole("link", { name: "1 bot" }).click();
  await shown(tab, "bots");
  await sees(tab.locator('tr[data-key="bram"]'), /^south$/);
  assert.equal(await tab.locator("tbody tr").count(), 1);
  await tab.getByLabel("Node", { exact: true }).selectOption("");
  await sees(tab, "1–25 of 1,002");
  await sees(tab.locator('tr[data-key="extra0"]'), /^unplaced$/);
  await fitsBothWidths(tab, "cluster-bots");
}

/** @param {Tab} tab */
async function cutOff(tab) {
  await sees(tab.locator(".banners"), "This node is cut off");
  await visit(tab, "nodes");
  await sees(tab, "as last seen");
  assert.ok(await tab.getByRole("button", { name: "Drain south" }).isDisabled());
  await fitsBothWidths(tab, "cluster-cut-off");
}

const [scene, link] = process.argv.slice(2);
const browser = await launch();
const { tab: page, faults } = await newTab(browser);
try {
  await page.goto(link);
  await (scene === "whole" ? whole : cutOff)(page);
  assert.deepEqual(faults, []);
} catch (error) {
  await snap(page, `failed cluster ${scene}`);
  throw error;
} finally {
  await browser.close();
}
