import { bytesOf, explain, get, isRefusal, path, send } from "../api.js";
import { attempt, confirmed, dialog, toast } from "../dialog.js";
import { h } from "../dom.js";
import { Shelf, body, editEntry, scopeName, sharedFields } from "../entries.js";
import { bytes } from "../format.js";
import { View } from "../view.js";
import { ago, button, chip, empty, loaded, notice, panel, prose, table } from "../widgets.js";

const LARGEST_PREVIEW = 8 << 20;
const TEXT_SHOWN = 100_000;
const MARKUP = /\.(x?html?|xht|svgz?|mht(ml)?)$/i;
/** By a file's first bytes, and never by its name. None of these can hold a script. @type {[RegExp, string][]} */
const PICTURES = [
  [/^\x89PNG\r\n/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
];

/** @type {Page} */
export default function files(view) {
  /** @type {Shelf<SharedFile>} */
  const shelf = new Shelf(view, "files");
  const onchange = async (/** @type {any} */ { target }) => {
    for (const file of [...target.files]) await attempt(upload(file), (done) => done);
    target.value = "";
  };
  const choose = () => /** @type {HTMLElement | null} */ (document.querySelector("input[type=file]"))?.click();
  return () => [
    h(
      "div.toolbar",
      {},
      shelf.search("Search by name"),
      button("Upload", choose, { icon: "plus", look: "primary end" }),
      h("input", { type: "file", multiple: true, hidden: true, onchange }),
    ),
    panel(
      null,
      null,
      shelf.list(
        fileTable,
        empty("file", "No files yet", "Upload notes or documents, and the bots can recall what is in them."),
      ),
    ),
  ];
}

/** @param {SharedFile[]} items */
const fileTable = (items) =>
  table(items, (file) => file.id, [
    [
      "Name",
      (file) => [
        h("button.title", { onclick: () => preview(file) }, h("bdi", {}, file.name)),
        " ",
        file.tags.map(chip),
        h("p.faint", {}, file.trouble),
      ],
      "lead",
    ],
    ["Size", (file) => bytes(file.size), "figure"],
    ["Scope", (file) => h("bdi", {}, scopeName(file.scope))],
    ["Updated", (file) => ago(file.updated)],
    [
      "Controls",
      (file) => [
        button("", () => download(file), { icon: "download", name: "Download", look: "plain" }),
        button("", () => edit(file), { icon: "edit", name: "Edit", look: "plain" }),
        button("", () => remove(file), { icon: "trash", name: "Delete", look: "plain" }),
      ],
      "controls",
    ],
  ]);

/** @param {File} file */
async function upload(file) {
  try {
    await send("POST", "files", file, { name: file.name, if_updated: "never" });
  } catch (error) {
    if (!isRefusal(error, 409)) throw error;
    const consequence = [h("bdi", {}, file.name), " is there already. What it holds now is lost."];
    if (!(await confirmed("Replace the file?", consequence, "Replace"))) return "Nothing was replaced.";
    await send("POST", "files", file, { name: file.name });
  }
  return "Uploaded.";
}

/** @param {SharedFile} file */
async function download({ id, name }) {
  try {
    const href = URL.createObjectURL(
      new Blob([await bytesOf(path`files/${id}/content`)], { type: "application/octet-stream" }),
    );
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(explain(error), "bad");
  }
}

/** @param {SharedFile} file */
async function remove({ id, name }) {
  if (await confirmed("Delete this file?", [h("bdi", {}, name), " goes for good."], "Delete"))
    await attempt(send("DELETE", path`files/${id}`), "Deleted.");
}

/** @param {SharedFile} entry */
const edit = (entry) =>
  editEntry({
    title: `File ${entry.id}`,
    entry,
    fields: (it) => [{ name: "name", label: "Name", value: it?.name, required: true }, ...sharedFields(it)],
    save: (values, if_updated) => send("PATCH", path`files/${entry.id}`, { ...body(values, entry), if_updated }),
    read: () => get(path`files/${entry.id}`),
  });

/** @typedef {{ picture?: string, text?: string, refusal?: string }} Sight */

/** @param {SharedFile} file @returns {Promise<Sight>} */
async function look({ id, name, size }) {
  if (MARKUP.test(name)) return { refusal: "HTML and SVG can hold scripts, so they only download." };
  if (size > LARGEST_PREVIEW) return { refusal: `It is over ${bytes(LARGEST_PREVIEW)}.` };
  const content = new Uint8Array(await bytesOf(path`files/${id}/content`));
  const start = String.fromCharCode(...content.subarray(0, 12));
  const type = PICTURES.find(([signature]) => signature.test(start))?.[1];
  if (type) return { picture: URL.createObjectURL(new Blob([content], { type })) };
  const encoding = start.startsWith("\xff\xfe") ? "utf-16le" : start.startsWith("\xfe\xff") ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(content);
  return text.includes("\0") || start.startsWith("%PDF")
    ? { refusal: "It is neither plain text nor a picture." }
    : { text };
}

/** @param {SharedFile} file */
function preview(file) {
  const view = new View(new URLSearchParams(), () => box.redraw());
  const sight = view.load(() => look(file));
  const draw = (/** @type {Sight} */ { picture, text, refusal }) => {
    if (picture) return h("img.picture", { src: picture, alt: file.name });
    if (text === undefined) return empty("file", "No preview", refusal);
    return [
      text.length > TEXT_SHOWN && notice("info", prose("This is only its start.")),
      h("pre.whole", {}, text.slice(0, TEXT_SHOWN)),
    ];
  };
  const box = dialog(file.name, "drawer", () => [
    h("div.body", {}, loaded(sight, draw)),
    h(
      "footer",
      {},
      button("Download", () => download(file), { icon: "download" }),
    ),
  ]);
  box.closed.then(() => {
    view.close();
    URL.revokeObjectURL(sight.data?.picture ?? "");
  });
}
