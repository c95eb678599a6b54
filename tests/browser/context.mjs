// The pages of the shared context, and their editors.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fitsBothWidths } from "./looks.mjs";
import { dialog, press, sees, shown, snap, visit } from "./support/chromium.mjs";
import { until } from "./support/fleet.mjs";
import { HOSTILE, UNRULY } from "./support/rehearsal.mjs";

const CONFLICT = "someone else changed this";

/** @param {import("playwright-core").Page} tab @param {string} text */
const row = (tab, text) => tab.locator("main li, main tr").filter({ hasText: text });

/** @param {import("playwright-core").Page} tab */
async function save(tab) {
  await press(dialog(tab), "Save");
  await dialog(tab).waitFor({ state: "detached" });
}

/** @type {import("./main.mjs").Steps} */
export const steps = {
  async "memories are paged, searched and added, and a refusal keeps the text"({ tab, fleet }) {
    for (let n = 1; n <= 30; n++)
      await fleet.api("POST", "memories", { text: `Release ${n} went out on a Tuesday.`, tags: ["release"] });
    await visit(tab, "memory");
    await press(tab, "Next");
    await sees(tab, "26–30 of 30");
    await tab.getByLabel("Search memories").fill("release 17 ");
    await sees(tab, "1 memory");
    await tab.getByLabel("Search memories").fill("");

    await press(tab, "Add a memory");
    for (const field of ["Text", "Name", "Tags"])
      await dialog(tab)
        .getByLabel(field)
        .fill(field === "Name" ? UNRULY : HOSTILE);
    await dialog(tab).getByLabel("Scope").fill("nowhere");
    await press(dialog(tab), "Save");
    await sees(dialog(tab), "a declared channel's name");
    await dialog(tab).getByLabel("Scope").fill("lobby");
    await save(tab);
    await sees(row(tab, HOSTILE), "named:team");
    await press(row(tab, HOSTILE), "Pin");
    await sees(row(tab, HOSTILE), "pinned");
  },

  async "a slow search says so, and the next one calls it off"({ tab }) {
    const isSlow = (/** @type {URL} */ url) => url.searchParams.get("q") === "slow";
    await tab.route(isSlow, () => {});
    await tab.getByLabel("Search memories").fill("slow");
    await sees(tab, "Searching…");
    await fitsBothWidths(tab, "searching");
    await Promise.all([
      tab.waitForEvent("requestfailed", (request) => isSlow(new URL(request.url()))),
      tab.getByLabel("Search memories").fill("release 17 "),
    ]);
    await sees(tab, /^1 memory/);
    assert.equal(await tab.getByText("Searching…").count(), 0);
    await tab.unroute(isSlow);
    await tab.getByLabel("Search memories").fill("");
  },

  async "a memory is not saved over a newer change"({ tab, fleet }) {
    const [{ id }] = (await fleet.api("GET", "memories?q=release 30")).items;
    const stored = async () => (await fleet.api("GET", `memories/${id}`)).text;
    await press(row(tab, "Release 30"), "Edit");
    await dialog(tab).getByLabel("Text").fill("Mine.");
    await fleet.api("PATCH", `memories/${id}`, { text: "Theirs." });
    await press(dialog(tab), "Save");
    await sees(dialog(tab), CONFLICT);
    await snap(tab, "conflict-memory");
    assert.deepEqual([await dialog(tab).getByLabel("Text").inputValue(), await stored()], ["Mine.", "Theirs."]);
    await press(tab, "Replace it with mine");
    await until("it is replaced", async () => (await stored()) === "Mine.");
  },

  async "the trash restores, and asks before it deletes"({ tab, fleet }) {
    for (const text of ["Release 29", "Release 28", "Release 27"]) {
      await press(row(tab, text), "Move to the trash");
      await row(tab, text).waitFor({ state: "detached" });
    }
    await visit(tab, "trash");
    await press(row(tab, "Release 29"), "Restore");
    await press(row(tab, "Release 28"), "Delete for good");
    await press(dialog(tab), "Delete");
    await row(tab, "Release 28").waitFor({ state: "detached" });
    await press(tab, "Empty the trash");
    await press(dialog(tab), "Cancel");
    assert.deepEqual((await fleet.api("GET", "memories?state=trashed")).total, 1);
    assert.deepEqual((await fleet.api("GET", "memories")).total, 29);
  },

  async "the palette finds a memory"({ tab }) {
    await tab.keyboard.press("Control+k");
    await tab.keyboard.type("tuesday 17");
    await tab.getByRole("option", { name: "Release 17" }).click();
    await shown(tab, "memory");
    await sees(tab, "1 memory");
  },

  async "the journal and facts are edited, and a new fact does not replace an old one"({ tab, fleet }) {
    await visit(tab, "journal");
    await press(row(tab, "It rained."), "Edit");
    await dialog(tab).getByLabel("Title").fill("The weather");
    await save(tab);
    await sees(tab, "The weather");

    await visit(tab, "facts");
    const key = "<img src=x onerror=alert(1)>?a=1#%2e";
    for (const value of [HOSTILE, "second"]) {
      await press(tab, "Add a fact");
      await dialog(tab).getByLabel("Key").fill(key);
      await dialog(tab).getByLabel("Value").fill(value);
      await (value === HOSTILE ? save(tab) : press(dialog(tab), "Save"));
    }
    await sees(dialog(tab), CONFLICT);
    await tab.keyboard.press("Escape");
    await press(dialog(tab), "Discard");
    const { items } = await fleet.api("GET", "facts");
    assert.deepEqual(
      items.map((/** @type {Fact} */ fact) => [fact.key, fact.value]),
      [[key, HOSTILE]],
    );
  },

  async "text and pictures are previewed, and HTML and SVG only download"({ tab }) {
    await visit(tab, "files");
    const drawing = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(3)"/>';
    const contents = {
      "<b>notes.md": HOSTILE,
      "page.HTML": HOSTILE,
      "logo.svg": drawing,
      "disguised.png": drawing,
      "real.png": await tab.screenshot(),
    };
    const upload = (/** @type {[string, string | Buffer][]} */ ...files) =>
      tab
        .locator("input[type=file]")
        .setInputFiles(
          files.map(([name, content]) => ({
            name,
            mimeType: "text/html",
            buffer: typeof content === "string" ? Buffer.from(content) : content,
          })),
        );
    await upload(...Object.entries(contents));
    for (const [name, text] of [
      ["<b>notes.md", HOSTILE],
      ["disguised.png", drawing],
      ["page.HTML", "only download"],
      ["logo.svg", "only download"],
    ]) {
      await press(tab, name);
      await sees(dialog(tab), text);
      assert.equal(await dialog(tab).locator("img, iframe, object").count(), 0);
      const [download] = await Promise.all([tab.waitForEvent("download"), press(dialog(tab), "Download")]);
      assert.equal(readFileSync(await download.path(), "utf8"), Reflect.get(contents, name));
      await press(dialog(tab), "Close");
    }
    await press(tab, "real.png");
    await until("the picture shows", () =>
      dialog(tab)
        .locator("img")
        .evaluate((/** @type {HTMLImageElement} */ img) => img.naturalWidth),
    );
    await snap(tab, "preview");
    await press(dialog(tab), "Close");

    await upload(["logo.svg", "another"]);
    await press(dialog(tab), "Cancel");
    await sees(tab, "Nothing was replaced");
    await upload(["logo.svg", "another"]);
    await press(dialog(tab), "Replace");
    await sees(row(tab, "logo.svg"), "7 B");
    await press(row(tab, "page.HTML"), "Delete");
    await press(dialog(tab), "Delete");
    await row(tab, "page.HTML").waitFor({ state: "detached" });
  },

  async "a persona is not saved over a change to its file, and the draft outlasts a reload"({ tab, fleet }) {
    await visit(tab, "personas", "?bot=ada");
    await tab.getByLabel("Text").fill("You are Ada, as I see her.");
    fleet.save("ada.md", "You are Ada, as they see her.\n");
    await tab.reload();
    await press(tab, "Save");
    await sees(tab, CONFLICT);
    await sees(tab.locator(".theirs"), "as they see her");
    await snap(tab, "conflict-persona");
    assert.deepEqual(
      [await tab.getByLabel("Text").inputValue(), fleet.read("ada.md")],
      ["You are Ada, as I see her.", "You are Ada, as they see her.\n"],
    );
    await press(tab, "Replace it with mine");
    await until("the file changes", () => fleet.read("ada.md") === "You are Ada, as I see her.\n");
  },

  async "the rules are not saved over a newer version, and an earlier one comes back"({ tab, fleet }) {
    const [field, stored] = [tab.getByLabel("Text"), async () => (await fleet.api("GET", "documents/rules")).text];
    await visit(tab, "rules");
    await field.fill("Be brief.");
    await tab.keyboard.press("Control+s");
    await sees(tab, "version 1");
    await field.fill("Be very brief.");
    await fleet.api("PUT", "documents/rules", { text: HOSTILE });
    await press(tab, "Save");
    await sees(tab, CONFLICT);
    assert.deepEqual([await field.inputValue(), await stored()], ["Be very brief.", HOSTILE]);
    await press(tab, "Discard mine");
    await press(dialog(tab), "Discard");
    await until("theirs shows", async () => (await field.inputValue()) === HOSTILE);
    await press(tab, "History");
    await press(tab.locator("article", { hasText: "Version 1" }), "Put in the editor");
    await press(tab, "Save");
    await until("it is back", async () => (await stored()) === "Be brief.");
  },
};
