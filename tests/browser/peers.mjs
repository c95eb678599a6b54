// Pages that need more than bots: other programs, and a person in a call.

import assert from "node:assert/strict";
import { say } from "./live.mjs";
import { fitsBothWidths } from "./looks.mjs";
import { newTab, sees, shown, visit } from "./support/chromium.mjs";
import { HOSTILE, inCheckout, rehearse } from "./support/rehearsal.mjs";

/** @param {import("playwright-core").Page} tab @param {string} title @param {string} name */
const rowIn = (tab, title, name) =>
  tab.locator(".panel", { has: tab.getByRole("heading", { name: title }) }).locator(`tr[data-key="${name}"]`);

/** @type {import("./main.mjs").Steps} */
export const steps = {
  async "the inventory shows MCP servers, coding agents and teams"({ tab, fleet }) {
    const { models, bots } = fleet.file;
    const notes = { command: ["python3", inCheckout("tests/peers/mcp_server.py")] };
    const command = ["python3", inCheckout("tests/peers/agent.py")];
    fleet.configure({
      mcp_servers: { notes, broken: { command: ["false"] } },
      models: { ...models, acp: { provider: "acp", command, env: { AGENT_HOME: fleet.folder } } },
      members: { scout: { model: "acp", persona: "You look things up." } },
      bots: {
        ...bots,
        bram: { ...bots.bram, tools: ["notes", "broken"], team: { members: ["scout", "mallory"] } },
        coder: { token_env: "CODER_TOKEN", model: "acp" },
      },
    });
    await visit(tab, "bots");
    await sees(tab.locator('tr[data-key="coder"]'), "connected");
    await say(tab, "Coder, hello");
    await visit(tab, "inventory");
    await sees(rowIn(tab, "MCP servers", "notes"), /^up$/);
    await sees(rowIn(tab, "MCP servers", "broken"), "failing");
    await sees(rowIn(tab, "Coding agents", "coder"), /^1$/);
    await sees(rowIn(tab, "Coding agents", "scout"), /^0$/);
    await sees(rowIn(tab, "Teams", "bram"), /scout.*<img/i);
    await sees(rowIn(tab, "Agents on other machines", "builder"), "off in a rehearsal");
    await fitsBothWidths(tab, "inventory");
    fleet.configure({ mcp_servers: { notes }, bots: { ...fleet.file.bots, bram: bots.bram } });
  },

  async "a person speaks in a room, and a bot takes the floor to answer"({ browser }) {
    // The rehearsal ends after the last, so there are more than the step can outlast.
    const flags = Array(30).fill(["--speak", inCheckout("core/voice/tests/fixtures/question.wav")]).flat();
    const { fleet, close } = await rehearse({ flags, heard: `Ada, what is ${HOSTILE}` });
    const { tab, faults } = await newTab(browser);
    try {
      await tab.goto(fleet.link());
      await shown(tab, "overview");
      await visit(tab, "voice");
      await sees(tab, /1 person: .Operator/);
      await sees(tab.locator(".floor.taken"), /Operator. is speaking/);
      await sees(tab.locator(".floor.taken"), /Ada. has the floor/);
      await sees(tab.locator(".feed"), `what is ${HOSTILE}`);
      await fitsBothWidths(tab, "call");
      assert.deepEqual(faults, []);
    } finally {
      await tab.close();
      await close();
    }
  },
};
