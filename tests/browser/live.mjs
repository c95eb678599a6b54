// The pages that watch and steer the fleet.

import assert from "node:assert/strict";
import { fitsBothWidths } from "./looks.mjs";
import { dialog, press, sees, shown, snap, visit } from "./support/chromium.mjs";
import { until } from "./support/fleet.mjs";
import { HOSTILE, UNRULY } from "./support/rehearsal.mjs";

/** @param {import("playwright-core").Page} tab @param {string} text */
export async function say(tab, text) {
  await visit(tab, "stage");
  await tab.getByLabel("Message").fill(text);
  await tab.keyboard.press("Enter");
}

/** @type {import("./main.mjs").Steps} */
export const steps = {
  async "the stage carries a chat, and says why the others were silent"({ tab, fleet }) {
    await until("the bots are connected", async () => (await fleet.api("GET", "status")).ready);
    await say(tab, `@ada look at ${HOSTILE} ${UNRULY}`);
    await sees(tab, `@Ada look at ${HOSTILE}`);
    await sees(tab, `Noted: ${HOSTILE}`);
    await sees(tab, "silent: it was not addressed");
    await press(tab, "Direct message");
    await dialog(tab).getByLabel("Bot").selectOption("bram");
    await press(tab, "Open");
    await sees(tab, "The stage is yours");
    await tab.getByLabel("Message").fill("in private");
    await press(tab, "Send");
    await sees(tab, "Noted:");
  },

  async "a card's button and its form work on the stage"({ tab }) {
    await say(tab, "Ada, offer me a drink");
    await press(tab, "Other…");
    await dialog(tab).getByLabel("Your answer", { exact: true }).fill("Cocoa");
    await press(dialog(tab), "Send");
    await sees(tab, /Result:.*Cocoa/s);
  },

  async "an approval is decided"({ tab, fleet }) {
    await say(tab, "Ada, note that it rained");
    await tab.locator('nav a[href="#/approvals"] .count').click();
    await shown(tab, "approvals");
    await sees(tab, "It rained. <img src=x");
    await fitsBothWidths(tab, "approval");
    await press(tab, "Allow");
    await sees(tab, "Nothing waits for an answer");
    await until("the call is made", async () => (await fleet.api("GET", "journal")).total === 1);
  },

  async "the feed is live, and explains a failure"({ tab, fleet }) {
    await visit(tab, "decisions");
    await sees(tab, `look at ${HOSTILE}`);
    const { message } = await fleet.api("POST", "stage/channels/200000000000000001", { text: "Bram, break down" });
    await press(tab, "Failed");
    await sees(tab, "the model failed");
    await press(tab, "Why");
    await sees(dialog(tab), "model_failed");
    await sees(dialog(tab), HOSTILE);
    await snap(tab, "why");
    await tab.keyboard.press("Escape");
    for (const [given, answer] of [
      [`https://discord.com/channels/1/2/${message}`, "model_failed"],
      ["yesterday's", "Try again"],
    ]) {
      await tab.getByLabel("A message's link or id").fill(given);
      await press(tab, "Explain");
      await sees(dialog(tab), answer);
      await press(dialog(tab), "Close");
    }
  },

  async "bots are paused, resumed and restarted, and the tree shows a crash"({ tab, fleet }) {
    const paused = async () => (await fleet.api("GET", "status")).holds.paused;
    await visit(tab, "bots");
    await press(tab, "Pause mallory");
    await sees(tab.locator("tr", { hasText: HOSTILE }), "paused");
    assert.deepEqual(await paused(), ["mallory"]);
    await visit(tab, "supervision");
    await press(tab, "Resume mallory");
    await until("it is resumed", async () => (await paused()).length === 0);
    await press(tab, "Restart bram");
    await snap(tab, "confirm");
    await press(dialog(tab), "Restart");
    await sees(tab, "has restarted");

    await fleet.api("POST", "actors/outbox/ada/kill");
    await press(tab, "Restarted or busy");
    await sees(tab.locator("tr", { hasText: "outboxada" }), "Last failure");
    await press(tab, "All");
    await press(tab, "Children of bots bots");
    await tab.locator("tr", { hasText: "outboxada" }).waitFor({ state: "detached" });
  },

  async "a voice room shows who has the floor"({ tab }) {
    await visit(tab, "voice");
    await sees(tab, "The floor is free");
    await tab.getByLabel("How hall listens").selectOption("open_mic");
    await sees(tab.locator("#toasts"), /open.mic/);
    // A call is encrypted only once there are two in it.
    for (const bot of ["ada", "bram"]) {
      await press(tab, "Bring a bot in");
      await dialog(tab).getByLabel("Bot").selectOption(bot);
      await press(dialog(tab), "Join");
      await tab.getByRole("button", { name: `Have ${bot} leave` }).waitFor();
    }
    await sees(tab.locator(".seat .proven"), "encrypted");
    await press(tab, "Have ada say something");
    await dialog(tab).getByLabel("Text").fill("Good evening.");
    await press(dialog(tab), "Say");
    await sees(tab, /Ada.* has the floor/);
    await snap(tab, "floor");
    await dialog(tab).waitFor({ state: "detached" });
    await sees(tab, "The floor is free");
    await sees(tab.locator(".seat .proven"), "played");
  },

  async "latency and spend are plotted"({ tab }) {
    await visit(tab, "spend");
    await press(tab, "1 hour");
    const marks = await tab.locator(".plot path").evaluateAll((paths) => paths.map((path) => path.getAttribute("d")));
    assert.ok(marks.length === 8 && marks.every((mark) => mark && !mark.includes("NaN")), marks.join("\n"));
    await sees(tab.locator("table"), "Ada");
  },

  async "generations show a reload, a rejection and the plugins"({ tab, fleet }) {
    await visit(tab, "generations");
    await sees(tab, "builtin-router");
    fleet.save("fleet.yaml", `${JSON.stringify(HOSTILE)}: 1\n`);
    await sees(tab, "The files on disk were rejected");
    await sees(tab.locator("pre"), "<script>alert(2)");
    await snap(tab, "rejected");
    fleet.configure({ summons: ["everybody"] });
    await sees(tab, "Generation 2 is running");
    await press(tab, "Reload the files");
    await sees(tab, "The files are being read again");
    await sees(tab.locator(".timeline"), "Generation 3");
  },

  async "work is handed off and closed in the ledger"({ tab, fleet }) {
    await fleet.api("POST", "ledger/claim?as=sam", { task: `${HOSTILE} ${UNRULY}`, scope: "repo/auth" });
    await visit(tab, "ledger");
    await press(tab, "Hand off work");
    await dialog(tab).getByLabel("Task").fill("Build the release");
    await dialog(tab).getByLabel("To", { exact: true }).selectOption("builder");
    await press(dialog(tab), "Hand off");
    await tab.getByRole("button", { name: "Build the release" }).click();
    await press(tab, "Mark done");
    await dialog(tab).getByLabel("Proof").fill(HOSTILE);
    await press(dialog(tab), "Mark done");
    await sees(tab.locator(".timeline pre"), HOSTILE);
    await snap(tab, "task");
    await press(dialog(tab), "Close");
    assert.equal((await fleet.api("GET", "ledger/2")).state, "done");
  },

  async "a schedule runs from the inventory, and its digest shows"({ tab }) {
    await visit(tab, "inventory");
    await sees(tab, "builder");
    await press(tab, "Run evening now");
    await press(dialog(tab), "Run now");
    await visit(tab, "digests");
    await sees(tab, `The digest. ${HOSTILE}`);
  },

  async "the keyboard reaches pages and commands"({ tab, fleet }) {
    await tab.keyboard.type("gb");
    await shown(tab, "bots");
    await tab.keyboard.type("/bram");
    await until("the list is narrowed", async () => (await tab.locator("tbody tr").count()) === 1);
    const run = async (/** @type {string} */ command) => {
      await tab.keyboard.press("Control+k");
      await tab.getByRole("combobox", { name: "Command" }).fill(command);
      await tab.keyboard.press("Enter");
    };
    await run("take out");
    await tab.keyboard.press("Enter");
    await dialog(tab).waitFor({ state: "detached" });
    assert.equal((await fleet.api("GET", "status")).holds.out, false, "Enter alone confirms nothing");
    await run("take out");
    await press(dialog(tab), "Take out");
    await press(tab, "Bring it back");
    await sees(tab.locator("tbody"), "connected");
    await visit(tab, "supervision");
    await tab.locator("tr", { hasText: "outboxada" }).locator(".raised").first().waitFor();

    await tab.keyboard.press("Meta+k");
    await tab.keyboard.type("mallory");
    await snap(tab, "palette");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await tab.keyboard.press(key);
    await shown(tab, "personas");
    assert.equal(await tab.getByLabel("Text").inputValue(), HOSTILE);
    await run("light dark");
    await tab.reload();
    assert.equal(await tab.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
    await shown(tab, "personas");
    await run("system's theme");
  },
};
