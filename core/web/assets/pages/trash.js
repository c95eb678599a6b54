import { path, send } from "../api.js";
import { attempt, confirmed } from "../dialog.js";
import { h } from "../dom.js";
import { Shelf, entryRow } from "../entries.js";
import { counted } from "../format.js";
import { badge, button, empty, panel } from "../widgets.js";

/** @type {Page} */
export default function trash(view) {
  /** @type {Shelf<Memory>} */
  const shelf = new Shelf(view, "memories", { state: "trashed" });
  return () => [
    h(
      "div.toolbar",
      {},
      shelf.search("Search the trash"),
      button("Empty the trash", purgeAll, { look: "wary end", disabled: !shelf.resource.data?.total }),
    ),
    panel(
      null,
      null,
      shelf.list((items) => h("ul.entries", {}, items.map(row)), empty("trash", "The trash is empty")),
    ),
  ];
}

async function purgeAll() {
  if (
    await confirmed("Empty the trash?", "All of it is deleted for good, whatever the search shows.", "Empty the trash")
  ) {
    await attempt(send("POST", "memories/purge"), ({ purged }) => `${counted(purged, "memory", "memories")} deleted.`);
  }
}

/** @param {Memory} entry */
function row(entry) {
  const purge = async () => {
    if (
      await confirmed(
        `Delete memory ${entry.id} for good?`,
        "Its earlier versions go too. This cannot be undone.",
        "Delete",
      )
    ) {
      await attempt(send("POST", path`memories/${entry.id}/purge`), "Deleted.");
    }
  };
  return entryRow(entry, entry.name, entry.text, badge(entry.type, "quiet"), [
    button("Restore", () => attempt(send("POST", path`memories/${entry.id}/restore`), "Restored.")),
    button("", purge, { icon: "trash", name: "Delete for good", look: "plain" }),
  ]);
}
