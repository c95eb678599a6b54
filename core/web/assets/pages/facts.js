import { get, path, send } from "../api.js";
import { attempt, confirmed } from "../dialog.js";
import { h } from "../dom.js";
import { Shelf, body, editEntry, scopeName, sharedFields } from "../entries.js";
import { cut } from "../format.js";
import { ago, button, empty, panel, table } from "../widgets.js";

/** @type {Page} */
export default function facts(view) {
  /** @type {Shelf<Fact>} */
  const shelf = new Shelf(view, "facts");
  return () => [
    h(
      "div.toolbar",
      {},
      shelf.search("Search facts"),
      button("Add a fact", () => edit(), { icon: "plus", look: "primary end" }),
    ),
    panel(
      null,
      null,
      shelf.list(
        factTable,
        empty("tag", "No facts yet", "A fact is a value that must be exact, such as `staging.url`."),
      ),
    ),
  ];
}

/** @param {Fact[]} items */
const factTable = (items) =>
  table(items, (fact) => fact.id, [
    ["Key", (fact) => h("code.name", {}, fact.key), "lead"],
    ["Value", (fact) => [h("p.said.clamped", {}, fact.value), h("p.said.faint", {}, cut(fact.note, 200))], "wide"],
    ["Scope", (fact) => h("bdi", {}, scopeName(fact.scope))],
    ["Updated", (fact) => ago(fact.updated)],
    [
      "Controls",
      (fact) => [
        button("", () => edit(fact), { icon: "edit", name: "Edit", look: "plain" }),
        button("", () => remove(fact), { icon: "trash", name: "Delete", look: "plain" }),
      ],
      "controls",
    ],
  ]);

/** @param {Fact} fact */
async function remove({ key, scope }) {
  if (await confirmed("Delete this fact?", [h("code", {}, key), " goes for good."], "Delete")) {
    await attempt(send("DELETE", path`facts/${key}`, undefined, { scope }), "Deleted.");
  }
}

/** @param {Fact} [entry] */
const edit = (entry) =>
  editEntry({
    title: entry ? "A fact" : "A new fact",
    entry,
    fields: (it) => [
      { name: "key", label: "Key", value: it?.key, required: true, fixed: Boolean(it) },
      { name: "value", label: "Value", value: it?.value, rows: 3, required: true },
      { name: "note", label: "Note", value: it?.note, rows: 2 },
      ...sharedFields(it, Boolean(it)),
    ],
    save: ({ key, scope, ...values }, if_updated) =>
      send("PUT", path`facts/${key}`, { ...body(values, entry), if_updated }, { scope }),
    read: ({ key, scope }) => get(path`facts/${key}`, { scope }),
  });
