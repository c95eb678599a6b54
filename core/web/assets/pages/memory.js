import { get, path, send } from "../api.js";
import { attempt } from "../dialog.js";
import { h } from "../dom.js";
import { Shelf, body, editEntry, entryRow, sharedFields } from "../entries.js";
import { counted } from "../format.js";
import { badge, button, empty, faint, panel, segments, select } from "../widgets.js";

const TYPES = ["project", "user", "feedback", "reference", "profile", "discovery"];

/** @type {Page} */
export default function memory(view) {
  /** @type {Shelf<Memory>} */
  const shelf = new Shelf(view, "memories", { state: "active", type: "", pinned: "" });
  const show = (/** @type {string} */ it) =>
    shelf.narrow({ state: it === "proposed" ? it : "active", pinned: it === "pinned" ? "true" : "" });
  const nothing = () =>
    shelf.filter.state === "proposed"
      ? empty("memory", "No proposals", "What a bot wants to remember waits here, if its `learn` says so.")
      : empty("memory", "No such memories", "Add one, or let the bots `learn`.");
  return () => [
    h(
      "div.toolbar",
      {},
      shelf.search("Search memories"),
      segments(
        "Show",
        [
          ["active", "Active"],
          ["pinned", "Pinned"],
          ["proposed", "Proposed"],
        ],
        shelf.filter.pinned ? "pinned" : shelf.filter.state,
        show,
      ),
      select("Type", [["", "Any type"], ...TYPES.map((type) => [type, type])], shelf.filter.type, (type) =>
        shelf.narrow({ type }),
      ),
      shelf.resource.data && !shelf.resource.isStale && faint(counted(shelf.resource.data.total, "memory", "memories")),
      button("Add a memory", () => edit(), { icon: "plus", look: "primary end" }),
    ),
    panel(
      null,
      null,
      shelf.list((items) => h("ul.entries", {}, items.map(row)), nothing()),
    ),
  ];
}

/** @param {Memory} entry */
function row(entry) {
  const route = path`memories/${entry.id}`;
  const post = (/** @type {string} */ verb, /** @type {string} */ done) => () =>
    attempt(send("POST", `${route}/${verb}`), done);
  const trash = () =>
    attempt(send("DELETE", route), "Moved to the trash.", button("Undo", post("restore", "Restored.")));
  return entryRow(
    entry,
    entry.name,
    entry.text,
    [entry.pinned && badge("pinned", "info"), badge(entry.type, "quiet")],
    [
      entry.state === "proposed"
        ? button("Accept", post("accept", "Accepted."), { look: "primary" })
        : button("", entry.pinned ? post("unpin", "Unpinned.") : post("pin", "Pinned."), {
            icon: "pin",
            name: entry.pinned ? "Unpin" : "Pin",
            look: "plain",
          }),
      button("", () => edit(entry), { icon: "edit", name: "Edit", look: "plain" }),
      button("", trash, { icon: "trash", name: "Move to the trash", look: "plain" }),
    ],
  );
}

/** @param {Memory} [entry] */
const edit = (entry) =>
  editEntry({
    title: entry ? `Memory ${entry.id}` : "A new memory",
    entry,
    fields: (it) => [
      { name: "text", label: "Text", value: it?.text, rows: 7, required: true },
      { name: "name", label: "Name", value: it?.name, half: true },
      { name: "type", label: "Type", value: it?.type, options: TYPES, half: true },
      ...sharedFields(it),
    ],
    save: (values, if_updated) =>
      entry
        ? send("PATCH", path`memories/${entry.id}`, { ...body(values, entry), if_updated })
        : send("POST", "memories", body(values)),
    read: () => get(path`memories/${entry?.id ?? ""}`),
  });
