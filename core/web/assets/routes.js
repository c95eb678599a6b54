// Every page. Its module is fetched when it is first opened.

import { fleet } from "./fleet.js";

/**
 * @typedef {object} Route
 * @property {string} id
 * @property {string} section
 * @property {string} title
 * @property {import("./icons.js").Icon} icon
 * @property {string} key Pressed after `g`.
 * @property {string} about
 * @property {() => Promise<{ default: Page }>} load
 */

/** @type {[string, [string, string, Route["icon"], string, string, Route["load"]][]][]} */
const SECTIONS = [
  ["Live", [
    ["overview", "Overview", "overview", "o", "The fleet at a glance.", () => import("./pages/overview.js")],
    ["stage", "Stage", "chat", "c", "Chat with the bots. Nothing here reaches Discord.", () => import("./pages/stage.js")],
    ["decisions", "Decisions", "pulse", "d", "Who answered, who stayed silent, and why.", () => import("./pages/decisions.js")],
    ["bots", "Bots", "bot", "b", "Pause, resume or restart any of them.", () => import("./pages/bots.js")],
    ["nodes", "Nodes", "nodes", "n", "The machines that share the fleet, and their leases.", () => import("./pages/nodes.js")],
    ["supervision", "Supervision", "tree", "t", "Every actor, with its restarts and its mailbox.", () => import("./pages/supervision.js")],
    ["voice", "Voice", "voice", "v", "The rooms, and who has the floor.", () => import("./pages/voice.js")],
    ["spend", "Latency and spend", "chart", "s", "How long turns take, and what they use.", () => import("./pages/spend.js")],
  ]],
  ["Work", [
    ["approvals", "Approvals", "shield", "a", "What waits for a person to decide.", () => import("./pages/approvals.js")],
    ["ledger", "Ledger", "ledger", "l", "Who is doing what.", () => import("./pages/ledger.js")],
    ["inventory", "Inventory", "box", "i", "Schedules, servers, agents and models.", () => import("./pages/inventory.js")],
    ["generations", "Generations", "layers", "g", "Each reload, and the plugins that run.", () => import("./pages/generations.js")],
  ]],
  ["Context", [
    ["memory", "Memory", "memory", "m", "What the bots may recall.", () => import("./pages/memory.js")],
    ["journal", "Journal", "journal", "j", "What has happened, newest first.", () => import("./pages/journal.js")],
    ["facts", "Facts", "tag", "k", "One value for each key and scope.", () => import("./pages/facts.js")],
    ["files", "Files", "file", "f", "Shared files. The bots recall their text.", () => import("./pages/files.js")],
    ["digests", "Digests", "digest", "e", "The latest summary from each schedule.", () => import("./pages/digests.js")],
    ["personas", "Personas", "person", "p", "Who each bot is. A save goes to its file, and is live at once.", () => import("./pages/personas.js")],
    ["rules", "Rules", "rules", "r", "Added to every bot's system prompt.", () => import("./pages/rules.js")],
    ["trash", "Trash", "trash", "x", "Deleted memories and rejected proposals. No bot recalls them.", () => import("./pages/trash.js")],
  ]],
];

/** @type {Route[]} */
export const ROUTES = SECTIONS.flatMap(([section, pages]) =>
  pages.map(([id, title, icon, key, about, load]) => ({ section, id, title, icon, key, about, load })),
);

export const offeredRoutes = () =>
  ROUTES.filter(({ id }) => (id !== "stage" || fleet.status.rehearsal) && (id !== "nodes" || fleet.status.cluster));
