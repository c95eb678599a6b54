// Dialogs and toasts: all that lies over the page.

import { explain } from "./api.js";
import { h, render } from "./dom.js";
import { fleet } from "./fleet.js";
import { icon } from "./icons.js";
import { button, notice, prose } from "./widgets.js";

const TOASTS_SHOWN = 2;

/** The browser keeps the focus inside it, closes it on Escape, and gives the focus back.
 * @param {string} title @param {string} look @param {() => Child} draw */
export function dialog(title, look, draw) {
  const element = /** @type {HTMLDialogElement} */ (h("dialog", { class: look, "aria-label": title }));
  const close = () => element.close();
  const header = () =>
    h(
      "header",
      {},
      h("h2", {}, h("bdi", {}, title)),
      button("", close, { icon: "close", name: "Close", look: "plain" }),
    );
  const redraw = () => render(element, [header(), draw()]);
  /** @type {Promise<void>} */
  const closed = new Promise((resolve) => element.addEventListener("close", () => resolve(element.remove())));
  // Later, so that `draw` can use what this returns.
  queueMicrotask(() => {
    redraw();
    document.body.append(element);
    element.showModal();
  });
  return { element, redraw, close, closed };
}

/** @param {string} title @param {Child} consequence @param {string} verb */
export async function confirmed(title, consequence, verb) {
  let isSure = false;
  const agree = () => {
    isSure = true;
    box.close();
  };
  const box = dialog(title, "narrow", () => [
    h("div.body", {}, h("p", {}, typeof consequence === "string" ? prose(consequence) : consequence)),
    h(
      "footer",
      {},
      h("button.button", { autofocus: true, onclick: () => box.close() }, "Cancel"),
      button(verb, agree, { look: "danger" }),
    ),
  ]);
  await box.closed;
  return isSure;
}

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [value]
 * @property {string} [hint]
 * @property {number} [rows] For a text of several lines.
 * @property {string[]} [options]
 * @property {boolean} [required]
 * @property {boolean} [fixed]
 * @property {boolean} [half]
 */
/** @typedef {Record<string, string>} Values */

/**
 * It stays open, with all that was typed, until `submit` succeeds.
 * @param {string} title @param {Field[]} fields @param {string} verb
 * @param {(values: Values) => Promise<unknown>} submit
 * @param {(error: unknown, again: () => void) => Promise<Child>} [recover] What to show in place of the plain error.
 */
export function form(title, fields, verb, submit, recover) {
  /** @type {Child} */
  let trouble = null;
  let [isBusy, isEdited] = [false, false];
  const sheet = () => /** @type {HTMLFormElement} */ (box.element.querySelector("form"));
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    box.redraw();
    try {
      await submit(/** @type {Values} */ (Object.fromEntries(new FormData(sheet()))));
      box.close();
      await fleet.refresh();
    } catch (error) {
      trouble = (await recover?.(error, () => sheet().requestSubmit())) ?? notice("bad", prose(explain(error)));
      isBusy = false;
      box.redraw();
      box.element.querySelector(".notice")?.scrollIntoView({ block: "nearest" });
    }
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) sheet().requestSubmit();
  };
  const first = fields.find((it) => !it.fixed);
  const box = dialog(title, "sheet", () =>
    h(
      "form",
      { onsubmit, onkeydown, oninput: () => (isEdited = true) },
      h(
        "div.body.fields",
        {},
        trouble,
        fields.map((it) => field(it, it === first)),
      ),
      h(
        "footer",
        {},
        button("Cancel", () => box.close()),
        h("button.button.primary", { type: "submit", "aria-busy": String(isBusy) }, verb),
      ),
    ),
  );
  box.element.addEventListener("cancel", async (event) => {
    if (!isEdited) return;
    event.preventDefault();
    if (await confirmed("Discard what you typed?", "It has not been saved.", "Discard")) box.close();
  });
  return box.closed;
}

/** @param {Field} spec @param {boolean} autofocus */
function field({ name, label, value = "", hint, rows, options, required, fixed, half }, autofocus) {
  const props = { name, required, autofocus, readonly: fixed, "aria-label": label, autocomplete: "off" };
  const control = options
    ? h(
        "select",
        props,
        options.map((option) => h("option", { selected: option === value }, option)),
      )
    : rows
      ? h("textarea", { ...props, rows }, value)
      : h("input", { ...props, value });
  return h(
    half ? "label.field.half" : "label.field",
    {},
    h("span", {}, label),
    control,
    hint && h("small", {}, prose(hint)),
  );
}

/** @param {string} text @param {Tone} [tone] @param {Child} [tools] */
export function toast(text, tone = "good", tools) {
  const shelf = /** @type {HTMLElement} */ (document.getElementById("toasts"));
  const content = [icon(tone === "good" ? "check" : "alert"), h("span.words", {}, prose(text)), tools];
  const element = h(`div.toast.${tone}`, { onclick: () => element.remove() }, content);
  [...shelf.children].find((it) => it.textContent === element.textContent)?.remove();
  shelf.append(element);
  if (shelf.children.length > TOASTS_SHOWN) shelf.firstChild?.remove();
  setTimeout(() => element.remove(), tone === "good" && !tools ? 4000 : 10_000);
}

/** Does it, says how that went, and shows the result.
 * @template T @param {Promise<T>} work @param {string | ((result: T) => string)} done @param {Child} [tools] */
export async function attempt(work, done, tools) {
  try {
    const result = await work;
    toast(typeof done === "string" ? done : done(result), "good", tools);
  } catch (error) {
    toast(explain(error), "bad");
  }
  await fleet.refresh();
}
