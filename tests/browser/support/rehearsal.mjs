// A rehearsal in which every name and text that can be hostile is.

import { fileURLToPath } from "node:url";
import { Fleet } from "./fleet.mjs";
import { startModel } from "./model.mjs";

export const HOSTILE = `<img src=x onerror=alert(1)>"'<script>alert(2)</script>`;
/** It turns text round, has no place to break, and piles up marks. */
export const UNRULY = `\u202e${"W".repeat(44)}Z${"\u0301\u0316".repeat(8)}`;

/** @param {string} path */
export const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** @type {import("./model.mjs").Script} */
function script(said, toolResult) {
  const last = said.trim().split("\n").at(-1) ?? "";
  if (toolResult) return { text: `Result: ${toolResult}` };
  if (said.includes("Write a short digest")) return { text: `The digest. ${HOSTILE}` };
  if (last.includes("note that")) return { call: ["journal_add", { text: `It rained. ${HOSTILE}` }] };
  if (last.includes("offer me"))
    return { call: ["ask_choice", { question: `Which drink? ${HOSTILE}`, options: ["Tea", "Coffee"] }] };
  if (last.includes("break down")) return { status: 400 };
  return { text: `Noted: ${HOSTILE} ${UNRULY}`, takes: 40 };
}

/** @param {{ flags?: string[], heard?: string }} [call] For one in which the operator speaks. */
export async function rehearse({ flags, heard } = {}) {
  const model = await startModel(script, heard);
  const service = { provider: "openai", url: `${model.url}/v1`, model: "mock" };
  const fleet = new Fleet({
    operators: ["100000000000000001"],
    models: { home: { ...service, context_tokens: 16_000, retries: 0, price: { input: 3, output: 15 } } },
    speech: { stt: [service], tts: { hum: service } },
    channels: {
      lobby: { id: "200000000000000001", scope: "team" },
      ops: { id: "200000000000000003", mode: "ops", scope: "team" },
      hall: { id: "200000000000000004", mode: "voice" },
    },
    defaults: { model: "home", honesty: "off" },
    bots: {
      ada: {
        token_env: "ADA_TOKEN",
        persona_file: "ada.md",
        tools: ["memory", "cards"],
        voice: { room: "hall", tts: "hum" },
      },
      bram: { token_env: "BRAM_TOKEN", persona: "You are Bram.", voice: { room: "hall", tts: "hum" } },
      mallory: { token_env: "MALLORY_TOKEN", name: HOSTILE, persona: HOSTILE },
      wide: { token_env: "WIDE_TOKEN", name: UNRULY },
    },
    schedules: { evening: { bot: "ada", channel: "ops", every: "24h", digest: ["lobby"] } },
    ledger: { agents: { builder: { token_env: "BUILDER_TOKEN", wakes: ["ada"] } } },
  });
  fleet.save("ada.md", "You are Ada.\n");
  fleet.save(".env", "BUILDER_TOKEN=builder-0123456789abcdef0123456789\n");
  const close = async () => {
    await fleet.remove();
    model.close();
  };
  await fleet.start("rehearse", flags).catch((error) => close().then(() => Promise.reject(error)));
  return { fleet, close };
}
