import { get, path, send } from "../api.js";
import { dialog, form } from "../dialog.js";
import { h } from "../dom.js";
import { Shelf } from "../entries.js";
import { fleet } from "../fleet.js";
import { words } from "../format.js";
import { View } from "../view.js";
import { ago, badge, button, empty, faint, link, loaded, panel, segments, table } from "../widgets.js";

/** @type {Record<string, Tone>} */
const TONES = {
  handed: "info",
  claimed: "info",
  needs_approval: "warn",
  blocked: "bad",
  done: "good",
  abandoned: "quiet",
  expired: "quiet",
};
const CLOSED = ["done", "abandoned", "expired"];

/** @type {Page} */
export default function ledger(view) {
  /** @type {Shelf<Task>} */
  const shelf = new Shelf(view, "ledger", { state: "open", q: "" }, 3000);
  const states = () =>
    segments(
      "Show",
      [
        ["open", "Open"],
        ["closed", "Closed"],
        ["all", "All"],
      ],
      shelf.filter.state,
      (state) => shelf.narrow({ state }),
    );
  return () => [
    h("div.toolbar", {}, states(), button("Hand off work", handOff, { icon: "plus", look: "primary end" })),
    panel(
      null,
      null,
      shelf.list(
        tasks,
        empty("ledger", "No such tasks", "Bots with the `ledger` tools claim work and hand it to each other here."),
      ),
    ),
  ];
}

/** @param {Task[]} items */
const tasks = (items) =>
  table(items, (task) => task.id, [
    [
      "Task",
      (task) => [
        h("button.title", { onclick: () => showTask(task.id) }, faint(`${task.id} `), h("bdi", {}, task.task)),
        h("p.said.faint", {}, task.latest),
      ],
      "lead",
    ],
    ["State", (task) => badge(words(task.state), TONES[task.state])],
    ["Owner", (task) => h("bdi", {}, task.owner)],
    ["Scope", (task) => task.scope && h("code", {}, task.scope)],
    ["Updated", (task) => ago(task.updated)],
  ]);

function handOff() {
  const { bots, ledger_agents } = fleet.inventory;
  const fields = [
    { name: "task", label: "Task", required: true },
    {
      name: "to",
      label: "To",
      options: [...bots.map((bot) => bot.key), ...ledger_agents.map((agent) => agent.name)],
      half: true,
    },
    { name: "scope", label: "Scope", hint: "What it touches, such as `repo/auth`.", half: true },
    { name: "text", label: "Details", rows: 5 },
  ];
  return form("Hand off work", fields, "Hand off", (values) => send("POST", "ledger/handoff", values));
}

/** @param {number} id */
function showTask(id) {
  const view = new View(new URLSearchParams(), () => box.redraw());
  /** @type {import("../view.js").Resource<Task>} */
  const task = view.load(() => get(path`ledger/${id}`), 3000);
  const write = (
    /** @type {string} */ label,
    /** @type {string} */ verb,
    /** @type {string} */ name,
    /** @type {string} */ question,
  ) =>
    button(label, async () => {
      await form(`${label}: task ${id}`, [{ name, label: question, rows: 4, required: true }], label, (values) =>
        send("POST", `ledger/${verb}`, { id, ...values }),
      );
      await task.refresh();
    });
  const draw = (/** @type {Task} */ { task: title, state, owner, expires, entries = [] }) => [
    h("h3.said", {}, title),
    h(
      "div.marks",
      {},
      badge(words(state), TONES[state]),
      faint([h("bdi", {}, owner), expires && [" · expires ", ago(expires)]]),
    ),
    h(
      "div.tools",
      {},
      state === "needs_approval" && h("a.button.primary", { href: link("approvals"), onclick: box.close }, "Decide"),
      !CLOSED.includes(state) && [
        write("Note", "status", "text", "Progress"),
        write("Mark done", "done", "proof", "Proof"),
        write("Abandon", "abandon", "text", "Reason"),
      ],
    ),
    h(
      "ol.timeline",
      {},
      entries.map(({ kind, by, at, text, proof }) =>
        h(
          "li",
          {},
          h("div.byline", {}, h("strong", {}, kind), faint([h("bdi", {}, by), " · ", ago(at)])),
          h("p.said", {}, text),
          proof && h("pre", {}, proof),
        ),
      ),
    ),
  ];
  const box = dialog(`Task ${id}`, "drawer", () => h("div.body", {}, loaded(task, draw)));
  box.closed.then(() => view.close());
}
