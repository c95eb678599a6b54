// What the pages of the shared context have in common: lists that the fleet pages, and forms that notice a conflict.

import { isRefusal, seek } from "./api.js";
import { conflict } from "./conflict.js";
import { form, toast } from "./dialog.js";
import { h } from "./dom.js";
import { botName, channelName } from "./fleet.js";
import { cut, some } from "./format.js";
import { ago, button, chip, empty, faint, loaded, pager, search } from "./widgets.js";

/** @import { Field, Values } from "./dialog.js" */

const PAGE = 25;
const TYPING_PAUSE = 250;

/** @template T */
export class Shelf {
  /** The `before` of each page up to this one. @type {number[]} */
  #trail = [];
  #timer = 0;

  /** @param {import("./view.js").View} view @param {string} route @param {Record<string, string>} [filter] @param {number} [every] */
  constructor(view, route, filter = {}, every = 10_000) {
    /** @type {Record<string, string>} */
    this.filter = { q: view.params.get("q") ?? "", ...filter };
    const read = async (/** @type {AbortSignal} */ signal) => {
      for (;;) {
        // A search reads every entry, so it is not repeated unasked.
        const isSearch = Boolean(this.filter.q);
        /** @type {Listing<T>} */
        const page = await seek(route, { ...this.filter, limit: PAGE, before: this.#trail.at(-1) }, signal);
        this.resource.every = isSearch ? 0 : every;
        if (page.items.length || this.#trail.pop() === undefined) return page;
      }
    };
    /** @type {import("./view.js").Resource<Listing<T>>} */
    this.resource = view.load(read);
  }

  /** @param {Record<string, string>} change */
  narrow(change) {
    Object.assign(this.filter, change);
    this.#trail = [];
    return this.resource.reload();
  }

  /** @param {string} name */
  search(name) {
    const change = (/** @type {string} */ q) => {
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.narrow({ q: q.trim() }), TYPING_PAUSE);
    };
    const isSearching = Boolean(this.filter.q) && this.resource.isReading;
    return search(name, change, this.filter.q, isSearching && "Searching…");
  }

  /** @param {(items: T[]) => Child} draw @param {Child} nothing */
  list(draw, nothing) {
    return loaded(this.resource, ({ items, total, next }) => {
      if (!items.length) return this.filter.q ? empty("search", "Nothing matches", "Try fewer words.") : nothing;
      const turn = (/** @type {number[]} */ trail) => async () => {
        this.#trail = trail;
        await this.resource.reload();
        scrollTo(0, 0);
      };
      const back = this.#trail.length ? turn(this.#trail.slice(0, -1)) : null;
      return [
        draw(items),
        pager(
          this.#trail.length * PAGE,
          items.length,
          total,
          back,
          next === null ? null : turn([...this.#trail, next]),
        ),
      ];
    });
  }
}

/** @param {string} scope */
export const scopeName = (scope) => scope.replace(/^channel:(\d+)/, (_, id) => channelName(id));

/** @param {Entry} entry @param {string} title @param {string} text @param {Child} marks @param {Child} tools */
export function entryRow(entry, title, text, marks, tools) {
  const source = entry.from && ` · from ${some([botName(entry.from.bot)])}`;
  const audience = entry.bots && ` · for ${entry.bots.length ? some(entry.bots.map(botName)) : "no bot"}`;
  return h(
    "li",
    { "data-key": entry.id },
    h(
      "div.lines",
      {},
      title && h("bdi.name", {}, title),
      h("p.said.clamped", {}, cut(text, 1000)),
      h(
        "div.marks",
        {},
        marks,
        entry.tags.map(chip),
        faint([h("bdi", {}, scopeName(entry.scope)), audience, source, " · ", ago(entry.updated)]),
      ),
    ),
    h("div.tools", {}, tools),
  );
}

/** @param {Entry} [entry] @param {boolean} [isScopeFixed] @returns {Field[]} */
export const sharedFields = (entry, isScopeFixed) => [
  { name: "tags", label: "Tags", value: entry?.tags.join(", "), hint: "Separated by commas." },
  {
    name: "scope",
    label: "Scope",
    value: entry?.scope ?? "fleet",
    hint: "`fleet`, or a channel's name.",
    required: true,
    fixed: isScopeFixed,
    half: true,
  },
  {
    name: "bots",
    label: "Bots",
    value: entry?.bots?.join(", "),
    hint: entry?.bots?.length === 0 ? "Now none." : "Their keys. Blank is all.",
    half: true,
  },
];

/** What was left as it was is not sent, since not every list survives being joined and split.
 * @param {Values} values @param {Entry} [entry] */
export function body({ tags, bots, ...rest }, entry) {
  const split = (/** @type {string} */ text) =>
    text
      .split(",")
      .map((it) => it.trim())
      .filter(Boolean);
  return {
    ...rest,
    tags: tags === entry?.tags.join(", ") ? undefined : split(tags),
    bots: bots === (entry?.bots?.join(", ") ?? "") ? undefined : bots.trim() ? split(bots) : null,
  };
}

/**
 * @template {Entry} T
 * @param {object} editor
 * @param {string} editor.title
 * @param {T} [editor.entry] Absent for a new one.
 * @param {(entry?: T) => Field[]} editor.fields
 * @param {(values: Values, updated: string) => Promise<unknown>} editor.save
 * @param {(values: Values) => Promise<T>} editor.read
 */
export function editEntry({ title, entry, fields, save, read }) {
  let updated = entry?.updated ?? "never";
  /** @type {Values} */
  let tried = {};
  const submit = async (/** @type {Values} */ values) => {
    await save((tried = values), updated);
    toast("Saved.");
  };
  return form(title, fields(entry), "Save", submit, async (error, again) => {
    if (!isRefusal(error, 409)) return null;
    const theirs = await read(tried).catch((failure) => (isRefusal(failure, 404) ? null : undefined));
    if (theirs === undefined || theirs?.updated === updated) return null;
    // For this one try, so that a plain Save is still refused.
    const overwrite = () => {
      const before = updated;
      updated = theirs?.updated ?? "never";
      again();
      updated = before;
    };
    const shown = theirs
      ? fields(theirs)
          .filter((it) => it.value)
          .map((it) => `${it.label}: ${it.value}`)
      : ["Nothing: it was deleted."];
    return conflict(shown.join("\n"), button("Replace it with mine", overwrite, { look: "danger" }));
  });
}
