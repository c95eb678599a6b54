import { get, path, send } from "../api.js";
import { attempt, confirmed } from "../dialog.js";
import { h } from "../dom.js";
import { Shelf, body, editEntry, entryRow, sharedFields } from "../entries.js";
import { date } from "../format.js";
import { badge, button, empty, faint, panel } from "../widgets.js";

/** @type {Page} */
export default function journal(view) {
  /** @type {Shelf<JournalEntry>} */
  const shelf = new Shelf(view, "journal");
  const nothing = () => empty("journal", "The journal is empty", "Bots write here with `journal_add`, and so can you.");
  return () => [
    h(
      "div.toolbar",
      {},
      shelf.search("Search the journal"),
      button("Add an entry", () => edit(), { icon: "plus", look: "primary end" }),
    ),
    panel(
      null,
      null,
      shelf.list((items) => h("ul.entries", {}, items.map(row)), nothing()),
    ),
  ];
}

/** @param {JournalEntry} entry */
function row(entry) {
  const route = path`journal/${entry.id}`;
  const pin = () =>
    attempt(send("POST", `${route}/${entry.pinned ? "unpin" : "pin"}`), entry.pinned ? "Unpinned." : "Pinned.");
  const remove = async () => {
    if (await confirmed("Delete this entry?", "The journal has no trash, so this cannot be undone.", "Delete"))
      await attempt(send("DELETE", route), "Deleted.");
  };
  const marks = [
    entry.pinned && badge("pinned", "info"),
    faint([date(entry.created), entry.actor && [" · ", h("bdi", {}, entry.actor)], " ·"]),
  ];
  return entryRow(entry, entry.title, entry.text, marks, [
    button("", pin, { icon: "pin", name: entry.pinned ? "Unpin" : "Pin", look: "plain" }),
    button("", () => edit(entry), { icon: "edit", name: "Edit", look: "plain" }),
    button("", remove, { icon: "trash", name: "Delete", look: "plain" }),
  ]);
}

/** @param {JournalEntry} [entry] */
const edit = (entry) =>
  editEntry({
    title: entry ? `Journal entry ${entry.id}` : "A new entry",
    entry,
    fields: (it) => [
      { name: "title", label: "Title", value: it?.title },
      { name: "text", label: "Text", value: it?.text, rows: 7, required: true },
      ...sharedFields(it),
    ],
    save: (values, if_updated) =>
      entry
        ? send("PATCH", path`journal/${entry.id}`, { ...body(values, entry), if_updated })
        : send("POST", "journal", body(values)),
    read: () => get(path`journal/${entry?.id ?? ""}`),
  });
