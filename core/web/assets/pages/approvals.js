import { path, send } from "../api.js";
import { attempt, confirmed } from "../dialog.js";
import { h } from "../dom.js";
import { channelName, fleet } from "../fleet.js";
import { ago, botLabel, button, empty, faint, notice, paging, panel, prose } from "../widgets.js";

const SETTLES_WITHIN = 800;
const CUT = "This is only the start. All of it is in `arguments.txt`, on the card in the channel.";

/** @type {Page} */
export default function approvals(view) {
  const paged = paging(view, 20);
  const nothing = () =>
    empty(
      "shield",
      "Nothing waits for an answer",
      "A tool call under an `ask` rule, a task that needs approval and a bot's choice all show here.",
    );
  /** @type {string[]} */
  let order = [];
  let isShifting = false;
  let timer = 0;
  return () => {
    const ids = fleet.questions.map((card) => card.id);
    // A click that was meant for one card must not answer the one that has just taken its place.
    if (order.some((id, index) => index < ids.length && ids[index] !== id)) {
      isShifting = true;
      clearTimeout(timer);
      timer = window.setTimeout(
        view.on(() => (isShifting = false)),
        SETTLES_WITHIN,
      );
    }
    order = ids;
    return ids.length
      ? paged(fleet.questions, (page) => page.map((card) => question(card, isShifting)))
      : panel(null, null, nothing());
  };
}

/** @param {Card} card @param {boolean} disabled */
function question({ id, bot, channel, opened, expires, question: asked }, disabled) {
  if (!asked) return null;
  const option = (/** @type {(typeof asked.options)[number]} */ { label, allows }, /** @type {number} */ index) => {
    const answer = async () => {
      if (allows && asked.is_cut && !(await confirmed("Allow what is not all shown?", CUT, label))) return;
      await attempt(send("POST", path`cards/${id}/answer`, { option: index }), `Answered: ${label}`);
    };
    return button(label, answer, { look: allows ? "primary" : allows === false ? "wary" : "", disabled });
  };
  return h(
    "article.panel.question",
    { "data-key": id },
    h(
      "header",
      {},
      botLabel(bot, ["asked in ", channelName(channel), " ", ago(opened)]),
      faint(["Expires ", ago(expires)]),
    ),
    h(
      "div.body",
      {},
      h("h2.said", {}, asked.title),
      asked.detail && h("pre", { tabindex: 0 }, asked.detail),
      asked.is_cut && notice("warn", prose(CUT)),
      h("div.tools", {}, asked.options.map(option)),
    ),
  );
}
