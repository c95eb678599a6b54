// Signing in and out, a proxy, and a fleet that restarts.

import assert from "node:assert/strict";
import { request } from "node:http";
import { tour } from "./looks.mjs";
import { newTab, press, sees, shown, snap, visit } from "./support/chromium.mjs";
import { Fleet, until } from "./support/fleet.mjs";
import { serve } from "./support/model.mjs";

/** @type {import("./main.mjs").Steps} */
export const first = {
  async "the rehearsal's link signs in, and no script can read the cookie"({ tab, fleet }) {
    await tab.goto(fleet.url);
    await sees(tab, "Sign in to Greenroom");
    await tab.goto(fleet.output.match(/http\S+#sign-in=\w+/)?.[0] ?? "");
    await shown(tab, "overview");
    assert.deepEqual(await tab.evaluate(() => [location.hash, document.cookie]), ["#/overview", ""]);
  },

  "every page shows before anything has happened": ({ tab }) => tour(tab, "empty", false),
};

/** @type {import("./main.mjs").Steps} */
export const last = {
  async "a forgotten person's words leave a page that is open"({ tab, fleet }) {
    const theirs = tab.getByText("Bram, break down");
    await visit(tab, "decisions");
    await theirs.waitFor();
    await press(tab, "Hold");
    await fleet.api("POST", `forget/${fleet.file.operators[0]}`);
    await theirs.waitFor({ state: "detached" });
    await shown(tab, "decisions");
    assert.equal(await theirs.count(), 0);
  },

  async "signing out ends the session, and a link works once"({ tab, fleet }) {
    const link = fleet.link();
    await press(tab, "Sign out");
    await sees(tab, "Sign in to Greenroom");
    await tab.goto(link);
    await press(tab, "Sign out");
    await sees(tab, "Sign in to Greenroom");
    await tab.goto(link);
    await sees(tab, "This link has been used");
    await snap(tab, "signed-out");
  },

  async "behind a path prefix, a page and its draft outlast the fleet's restart"({ browser }) {
    const noDiscord = await serve((_, response) => response.writeHead(503).end());
    const fleet = new Fleet({
      discord: { api_url: noDiscord.url },
      models: { home: { provider: "openai", url: noDiscord.url, model: "mock" } },
      bots: { ada: { token_env: "ADA_TOKEN", model: "home" } },
    });
    fleet.save(".env", "ADA_TOKEN=stage-token-of-ada\n");
    // As nginx does by default, it gives the fleet's own address as the host.
    const proxy = await serve((from, response) => {
      if (!from.url?.startsWith("/ops/bots/")) return void response.writeHead(404).end();
      const options = {
        method: from.method,
        agent: false,
        headers: { ...from.headers, host: new URL(fleet.url).host },
      };
      const onward = request(fleet.url + from.url.slice("/ops/bots".length), options, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
      );
      from.pipe(onward.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end())));
    });
    try {
      fleet.configure({ dashboard: { url: `${proxy.url}/ops/bots/` } });
      await fleet.start("run");
      const { tab, faults } = await newTab(browser);
      await tab.goto(fleet.link());
      await shown(tab, "overview");
      assert.equal(tab.url(), `${proxy.url}/ops/bots/#/overview`);
      await visit(tab, "rules");
      await tab.getByLabel("Text").fill("Typed before the restart.");

      await fleet.kill();
      await sees(tab, "Offline");
      await press(tab, "Save");
      await sees(tab, "Not saved.");
      await snap(tab, "offline");
      await fleet.start("run");
      await sees(tab, "The fleet has restarted.");
      await press(tab, "Save");
      await until("it is saved", async () => (await fleet.api("GET", "documents")).items.length);
      assert.equal((await fleet.api("GET", "documents/rules")).text, "Typed before the restart.");

      fleet.configure({ summons: ["everybody"] });
      await visit(tab, "generations");
      await sees(tab, "Generation 2 is running");
      await press(tab, "Roll back");
      await press(tab.locator("dialog"), "Roll back");
      await sees(tab, "Generation 3 is running");
      assert.deepEqual(faults, []);
    } finally {
      await fleet.remove();
      [proxy, noDiscord].forEach((server) => server.close());
    }
  },
};
