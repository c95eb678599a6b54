// The parts that pages are made of.

import { explain, isRefusal } from "./api.js";
import { h } from "./dom.js";
import { botName, channelName } from "./fleet.js";
import { date, number, relative, some } from "./format.js";
import { icon } from "./icons.js";

/** @import { Icon } from "./icons.js" */
/** @import { Resource, View } from "./view.js" */

/** @param {string} page @param {Record<string, string | number>} [params] */
export function link(page, params = {}) {
  const query = new URLSearchParams(Object.entries(params).map(([name, value]) => [name, String(value)]));
  return `#/${page}${query.size ? `?${query}` : ""}`;
}

/**
 * It takes no second click while the work of the first goes on.
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} work
 * @param {{ icon?: Icon, look?: string, name?: string, disabled?: boolean }} [options] `name` is for screen readers.
 */
export function button(label, work, { icon: glyph, look = "", name, disabled } = {}) {
  const onclick = async (/** @type {MouseEvent} */ event) => {
    const target = /** @type {HTMLElement} */ (event.currentTarget);
    if (working.has(target)) return;
    working.add(target);
    const pulse = target.animate({ opacity: [1, 0.5, 1] }, { duration: 1200, delay: 300, iterations: Infinity });
    try {
      await work(event);
    } finally {
      pulse.cancel();
      working.delete(target);
    }
  };
  const props = { class: `button ${look} ${label ? "" : "square"}`, "aria-label": name, title: label ? null : name };
  return h(
    "button",
    { type: "button", ...props, disabled, onclick },
    glyph && icon(glyph),
    label && h("span", {}, label),
  );
}
const working = new WeakSet();

/** @param {string} label @param {Tone} tone */
export const badge = (label, tone) => h(`span.badge.${tone}`, {}, label);

/** @param {string} label */
export const chip = (label) => h("bdi.chip", {}, label);

/** @param {Child} text */
export const faint = (text) => h("span.faint", {}, text);

/** The fleet's own words, with code as code and channels by name. @param {string} text */
export const prose = (text) =>
  text
    .replace(/<#(\d+)>/g, (_, id) => channelName(id))
    .split("`")
    .map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {number | string} time */
export const ago = (time) => h("time", { title: date(time) }, relative(time));

/** @param {string} name @param {string} [key] It picks the colour. */
export function avatar(name, key = name) {
  const hue = [...key].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 7919, 0) % 7;
  return h(`span.avatar.hue${hue}`, { "aria-hidden": "true" }, name.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase() ?? "?");
}

/** @param {string} key @param {Child} [detail] */
export const botLabel = (key, detail) =>
  h(
    "span.who",
    {},
    avatar(botName(key), key),
    h("span.lines", {}, h("bdi.name", {}, botName(key)), detail && faint(detail)),
  );

/** @param {string[]} keys @param {number} [most] */
export const botList = (keys, most = 3) =>
  keys.length ? some(keys.slice(0, most).map(botName), keys.length, most) : faint("none");

/** @param {Child} title @param {Child} tools @param {...Child} content */
export const panel = (title, tools, ...content) =>
  h(
    "section.panel",
    {},
    (title || tools) && h("header", {}, title && h("h2", {}, title), tools && h("div.tools", {}, tools)),
    content,
  );

/** @param {string} label @param {Child} value @param {Child} detail @param {string} [href] */
export const stat = (label, value, detail, href) =>
  h(href ? "a.stat" : "div.stat", { href }, h("span.label", {}, label), h("strong", {}, value), faint(detail));

/** @param {Icon} glyph @param {string} title @param {string} [hint] */
export const empty = (glyph, title, hint) =>
  h("div.empty", {}, icon(glyph), h("strong", {}, title), hint && h("p", {}, prose(hint)));

/** @param {Tone} tone @param {Child} content @param {Child} [tools] */
export const notice = (tone, content, tools) =>
  h(
    `div.notice.${tone}`,
    { role: tone === "bad" ? "alert" : null },
    icon(tone === "info" ? "info" : "alert"),
    h("div.words", {}, content),
    tools && h("div.tools", {}, tools),
  );

/** What was read stays on show when a later read fails.
 * @template T @param {Resource<T>} resource @param {(data: T) => Child} draw */
export function loaded(resource, draw) {
  const { data, error, isStale } = resource;
  // The banner over every page says that the fleet is gone.
  const isNews = error && !(data !== undefined && !isStale && isRefusal(error, 0));
  const failure = isNews
    ? notice(
        "bad",
        prose(explain(error)),
        button("Try again", () => resource.refresh()),
      )
    : null;
  if (data !== undefined) return [failure, h("div.loaded", { "aria-busy": String(isStale) }, draw(data))];
  return failure ?? h("div.skeleton", { "aria-busy": "true", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
}

/**
 * On a phone each row becomes a block, with the headings as labels.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string | number} key
 * @param {[heading: string, cell: (row: T) => Child, look?: string][]} columns
 */
export function table(rows, key, columns) {
  const head = columns.map(([heading, , look]) => h("th", { class: look, scope: "col" }, heading));
  const cells = (/** @type {T} */ row) =>
    columns.map(([heading, cell, look]) => h("td", { class: look, "data-label": heading }, h("div", {}, cell(row))));
  const body = rows.map((row) => h("tr", { "data-key": key(row) }, cells(row)));
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** @template {string | number} T @param {string} name @param {[T, string][]} options @param {T} chosen @param {(value: T) => unknown} choose */
export function segments(name, options, chosen, choose) {
  const one = (/** @type {[T, string]} */ [value, label]) =>
    h("button", { type: "button", "aria-pressed": String(value === chosen), onclick: () => choose(value) }, label);
  return h("div.segments", { role: "group", "aria-label": name }, options.map(one));
}

/** @param {string} name @param {string[][]} options Values and labels. @param {string} chosen @param {(value: string) => unknown} choose */
export function select(name, options, chosen, choose) {
  const props = { "aria-label": name, onchange: (/** @type {any} */ event) => choose(event.target.value) };
  const one = (/** @type {string[]} */ [value, label]) =>
    h("option", { value, selected: value === chosen, "data-key": `${value} ${value === chosen}` }, label);
  return h("select", props, options.map(one));
}

/** @param {string} name @param {(text: string) => unknown} change @param {string} [value] @param {Child} [status] */
export function search(name, change, value, status) {
  const oninput = (/** @type {any} */ event) => change(event.target.value);
  return h(
    "label.search",
    {},
    icon("search"),
    h("input", { type: "search", "aria-label": name, placeholder: name, value, oninput }),
    h("span.status", { role: "status" }, status),
  );
}

/** @param {number} first @param {number} shown @param {number} total @param {(() => unknown) | null} back @param {(() => unknown) | null} on */
export function pager(first, shown, total, back, on) {
  if (!back && !on) return null;
  const steps = [
    button("Previous", () => back?.(), { disabled: !back }),
    button("Next", () => on?.(), { disabled: !on }),
  ];
  return h(
    "footer.pager",
    {},
    faint(`${number(first + 1)}–${number(first + shown)} of ${number(total)}`),
    h("div.tools", {}, steps),
  );
}

/** Shows a list that is here whole a page at a time. @param {View} view @param {number} [size] */
export function paging(view, size = 25) {
  let first = 0;
  /** @template T @param {T[]} items @param {(page: T[]) => Child} draw */
  return (items, draw) => {
    if (first >= items.length) first = 0;
    const page = items.slice(first, first + size);
    const step = (/** @type {number} */ by) => () => {
      first += by;
      view.redraw();
    };
    return [
      draw(page),
      pager(
        first,
        page.length,
        items.length,
        first ? step(-size) : null,
        first + size < items.length ? step(size) : null,
      ),
    ];
  };
}
