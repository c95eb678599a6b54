// An editor for one long text. A draft outlasts a reload of the page, and remembers which version it began from.

import { explain, isRefusal } from "./api.js";
import { conflict } from "./conflict.js";
import { confirmed, dialog, toast } from "./dialog.js";
import { h } from "./dom.js";
import { fleet } from "./fleet.js";
import { counted } from "./format.js";
import { View } from "./view.js";
import { ago, badge, button, empty, faint, loaded, notice, prose } from "./widgets.js";

/** @typedef {{ text: string, version: string | number, readOnly?: string | null, note?: Child }} Stored */
/** @typedef {{ text: string, version: string | number }} Draft */

/**
 * @param {View} view
 * @param {object} source
 * @param {string} source.name
 * @param {string} source.placeholder
 * @param {() => Promise<Stored>} source.read
 * @param {(draft: Draft) => Promise<Stored>} source.write
 * @param {() => Promise<Items<Revision>>} source.history
 */
export function editor(view, { name, placeholder, read, write, history }) {
  const slot = `greenroom draft ${location.pathname} ${name}`;
  /** @type {Draft | null} */
  let draft = JSON.parse(sessionStorage.getItem(slot) ?? "null");
  /** @type {unknown} */
  let failure;
  // A new one replaces the field, and with it what was typed.
  let edition = 0;
  let isSaving = false;
  const stored = view.load(read);

  const keep = (/** @type {Draft | null} */ next) => {
    draft = next;
    view.redraw();
    try {
      if (next) sessionStorage.setItem(slot, JSON.stringify(next));
      else sessionStorage.removeItem(slot);
    } catch {
      toast("This draft is too large for the browser to keep. Save it before you leave.", "warn");
    }
  };
  /** The version on show, which a later read may have overtaken. @type {Stored | undefined} */
  let shown;
  const type = (/** @type {string} */ text) => {
    if (shown) keep(text === shown.text && !failure ? null : { text, version: draft?.version ?? shown.version });
  };
  const save = async (version = draft?.version) => {
    if (!draft || version === undefined || isSaving) return;
    const { text } = draft;
    isSaving = true;
    try {
      shown = stored.data = await write({ text, version });
      failure = undefined;
      keep(!draft || draft.text === text ? null : { text: draft.text, version: shown.version });
      toast("Saved.");
    } catch (error) {
      await stored.refresh();
      failure = error;
    }
    isSaving = false;
    view.redraw();
  };
  const discard = async () => {
    if (!(await confirmed("Discard your changes?", "The stored text takes their place.", "Discard"))) return;
    [failure, edition] = [undefined, edition + 1];
    keep(null);
    await stored.refresh();
  };
  const restore = (/** @type {string} */ text) => {
    edition += 1;
    type(text);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
    event.preventDefault();
    save();
  };

  const trouble = (/** @type {Stored} */ now) => {
    if (!failure) return null;
    if (!isRefusal(failure, 409) || now.version === draft?.version)
      return notice("bad", ["Not saved. ", prose(explain(failure))]);
    // This node has the text, and another refused it.
    if (fleet.status.cluster && now.text.trim() === draft?.text.trim())
      return notice("bad", prose(explain(failure)), button("Save again", () => save(now.version)));
    return conflict(now.text, [
      button("Replace it with mine", () => save(now.version), { look: "danger" }),
      button("Discard mine", discard),
    ]);
  };
  const draw = (/** @type {Stored} */ now) => {
    if (!draft && shown && shown.version !== now.version) edition += 1;
    shown = now;
    const text = draft?.text ?? now.text;
    const oninput = (/** @type {any} */ event) => type(event.target.value);
    const props = {
      "data-key": edition,
      "aria-label": "Text",
      placeholder,
      readonly: Boolean(now.readOnly),
      oninput,
      onkeydown,
    };
    const tools = [
      button("History", () => showHistory(history, now.readOnly ? null : restore), { icon: "history" }),
      button("Discard", discard, { disabled: !draft }),
      button("Save", () => save(), { look: "primary", disabled: !draft }),
    ];
    return h(
      "div.editor",
      {},
      now.readOnly && notice("info", now.readOnly),
      trouble(now),
      h("textarea", props, text),
      h(
        "footer",
        {},
        h(
          "div.marks",
          {},
          draft && badge("unsaved", "warn"),
          faint([counted(text.length, "character"), now.note && " · ", now.note]),
        ),
        h("div.tools", {}, tools),
      ),
    );
  };
  return () => loaded(stored, draw);
}

/** @param {() => Promise<Items<Revision>>} read @param {((text: string) => void) | null} restore */
function showHistory(read, restore) {
  const view = new View(new URLSearchParams(), () => box.redraw());
  const versions = view.load(read);
  const one = (/** @type {Revision} */ { version, text, actor, updated }) => {
    const use = () => {
      restore?.(text);
      box.close();
    };
    const byline = h(
      "span",
      {},
      h("strong", {}, `Version ${version}`),
      faint([" · ", ago(updated), actor && ` · ${actor}`]),
    );
    return h(
      "article.account",
      {},
      h("header", {}, byline, restore && button("Put in the editor", use)),
      h("pre", { tabindex: 0 }, text),
    );
  };
  const draw = (/** @type {Items<Revision>} */ { items }) =>
    items.length ? items.map(one) : empty("history", "No versions yet", "Each save keeps one.");
  const box = dialog("History", "drawer", () => h("div.body", {}, loaded(versions, draw)));
  box.closed.then(() => view.close());
}
