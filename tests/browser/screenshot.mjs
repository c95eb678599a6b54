// Takes the README's picture: a rehearsal with a scripted model, once it has chatted long enough to fill the plot.
// usage: node tests/browser/screenshot.mjs docs/images/dashboard.png [MINUTES]

import { setTimeout as pause } from "node:timers/promises";
import { launch, newTab, shown } from "./support/chromium.mjs";
import { Fleet, until } from "./support/fleet.mjs";
import { startModel } from "./support/model.mjs";

const [path, minutes = "15"] = process.argv.slice(2);
const [LOBBY, STUDY] = ["200000000000000001", "200000000000000002"];
const TALK = [
  [LOBBY, "Mira, give the release a name", "Lanternfish. Small, bright, and at home under pressure."],
  [
    STUDY,
    "Is it safe to run the migration twice?",
    "Yes. It checks the schema version first, so a second run does nothing.",
  ],
  [LOBBY, "Bram's build broke again, by the way", ""],
  [LOBBY, "Bram, what did Ada say about the migration?", "That it is safe to run twice. I would still take a backup."],
];

const model = await startModel((said) => ({
  text: TALK.find(([, question]) => said.endsWith(question))?.[2] ?? "Noted.",
  takes: 700 + Math.random() * 1100,
}));
const service = { provider: "openai", url: `${model.url}/v1`, model: "mock" };
const bot = (/** @type {string} */ key, name = "home") => [
  key,
  { token_env: `${key.toUpperCase()}_TOKEN`, model: name },
];
const fleet = new Fleet({
  models: {
    home: { ...service, price: { input: 0, output: 0 } },
    cloud: { ...service, price: { input: 3, output: 15 } },
  },
  channels: { lobby: { id: LOBBY }, study: { id: STUDY, mode: "home", bot: "ada" } },
  defaults: { allow: { bots: "fleet" } },
  bots: Object.fromEntries([bot("ada", "cloud"), bot("bram"), bot("mira"), bot("cleo", "cloud")]),
});
const say = async (/** @type {string[]} */ [channel, text]) => {
  await fleet.api("POST", `stage/channels/${channel}`, { text });
  await pause(3000);
};
try {
  await fleet.start("rehearse");
  await until("the bots are connected", async () => (await fleet.api("GET", "status")).ready);
  for (const end = Date.now() + Number(minutes) * 60_000; Date.now() < end; await pause(Math.random() ** 3 * 25_000)) {
    await say(TALK[Math.floor(Math.random() * TALK.length)]);
  }
  for (const line of TALK) await say(line);
  const browser = await launch();
  const { tab } = await newTab(browser);
  await tab.emulateMedia({ colorScheme: "dark" });
  await tab.goto(fleet.link());
  await shown(tab, "overview");
  await tab.screenshot({ path });
  await browser.close();
} finally {
  await fleet.remove();
  model.close();
}
