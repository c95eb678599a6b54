import { explain, get, path, send } from "../api.js";
import { form, toast } from "../dialog.js";
import { h } from "../dom.js";
import { followFeed } from "../feed.js";
import { botName, fleet } from "../fleet.js";
import { clock, date, relative, some } from "../format.js";
import { explainMessage } from "../why.js";
import { avatar, button, chip, empty, faint, link, loaded, panel, prose } from "../widgets.js";

/** @typedef {{ kind: string, name: string, id: string }} Spot */

/** By Discord's numbers. @type {Record<number, string>} */
const LOOKS = { 1: "primary", 3: "primary", 4: "wary" };
/** @type {Record<string, string>} */
const SIGNS = { channel: "#", thread: "›", dm: "@" };

/** @type {Page} */
export default function stage(view) {
  if (!fleet.status.rehearsal)
    return () =>
      panel(
        null,
        null,
        empty("chat", "This fleet is live", "`greenroom rehearse` runs it on a stage, where you can chat with it."),
      );
  /** @type {import("../view.js").Resource<{ places: Spot[] }>} */
  const spots = view.load(() => get("stage"), 3000);
  let channel = view.params.get("channel") ?? "";
  /** @type {import("../view.js").Resource<Items<StageMessage>>} */
  const messages = view.load(async () => {
    channel ||= (await get("stage")).places[0].id;
    return get(path`stage/channels/${channel}`);
  }, 400);
  const feed = followFeed(view, 50);

  const onsubmit = async (/** @type {any} */ event) => {
    event.preventDefault();
    const field = event.target.elements.text;
    const text = field.value;
    if (!text.trim()) return;
    field.value = "";
    try {
      await send("POST", path`stage/channels/${channel}`, { text });
      await messages.refresh();
      document.querySelector(".scrollback")?.scrollTo(0, 0);
    } catch (error) {
      field.value = text + field.value;
      toast(explain(error), "bad");
    }
  };
  const onkeydown = (/** @type {any} */ event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  const spot = (/** @type {Spot} */ { kind, name, id }) =>
    h(
      "a",
      { href: link("stage", { channel: id }), "aria-current": id === channel ? "true" : null, "data-key": id },
      faint(SIGNS[kind]),
      h("bdi.name", {}, name),
    );
  const conversation = (/** @type {Items<StageMessage>} */ { items }) =>
    items.length
      ? h(
          "ol.feed",
          { role: "log" },
          items.map((it) =>
            message(
              it,
              feed.data?.find((decided) => decided.id === it.id),
            ),
          ),
        )
      : empty("chat", "The stage is yours", "Speak to a bot by name, or mention it as `@name`. “stop” stops them all.");
  const field = {
    name: "text",
    rows: 1,
    maxlength: 4000,
    "aria-label": "Message",
    placeholder: "Say something as the operator",
    onkeydown,
  };
  return () =>
    h(
      "div.sided",
      {},
      h(
        "div.picker",
        {},
        spots.data?.places.map(spot),
        button("Direct message", openDm, { icon: "plus", look: "plain" }),
      ),
      h(
        "section.panel.chat",
        {},
        h("div.scrollback", {}, loaded(messages, conversation)),
        h("form.inline", { onsubmit }, h("textarea", field), h("button.button.primary", {}, "Send")),
      ),
    );
}

const openDm = () =>
  form(
    "Write to a bot directly",
    [{ name: "bot", label: "Bot", options: fleet.inventory.bots.map((bot) => bot.key) }],
    "Open",
    async ({ bot }) => {
      location.hash = link("stage", await send("POST", path`stage/dms/${bot}`));
    },
  );

/** @param {StageMessage} said @param {FeedItem | undefined} decided */
function message({ id, at, bot, author, text, buttons, files, reactions }, decided) {
  const notes = bot ? [] : (decided?.groups.filter((group) => group.state !== "answered") ?? []);
  const note = (/** @type {Group} */ { state, bots, count, because }) =>
    h(
      state === "failed" ? "p.failure" : "p.faint",
      {},
      some(bots.map(botName), count),
      " · ",
      state === "answering" ? "answering…" : prose(`${state}: ${because}`),
    );
  return h(
    "li",
    { "data-key": id },
    avatar(author, bot ?? "operator"),
    h(
      "div.lines",
      {},
      h("div.byline", {}, h("bdi.name", {}, author), faint(clock(at))),
      markdown(text),
      files.map((file) =>
        h("details", {}, h("summary", {}, file.name, file.is_cut && faint(" (its start)")), h("pre", {}, file.text)),
      ),
      buttons.length > 0 &&
        h(
          "div.tools",
          {},
          buttons.map(({ label, style, disabled }) =>
            button(label, () => tap(id, label), { look: LOOKS[style], disabled }),
          ),
        ),
      reactions.length > 0 && h("div.marks", {}, reactions.map(chip)),
      notes.map(note),
    ),
    button("Why", () => explainMessage(id, text), { look: "plain" }),
  );
}

/** The little of Discord's markup that cards use. @param {string} text */
function markdown(text) {
  const plain = (/** @type {string} */ part) =>
    part
      .replace(/<t:(\d{1,11})(:\w)?>/g, (_, time, style) => (style === ":R" ? relative : date)(time * 1000))
      .replace(/^-# /gm, "")
      .replace(/\\([^\w\s])/g, "$1")
      .trim();
  return text
    .split(/```(?:\w*\n)?/)
    .map((part, index) => (index % 2 ? h("pre", {}, part.trimEnd()) : h("p.said", {}, plain(part))));
}

/** @param {string} id @param {string} label */
async function tap(id, label) {
  const show = (/** @type {{ whisper?: string, form?: string }} */ response) => {
    if (response.whisper) toast(`Only you see: ${response.whisper}`, "info");
    if (response.form)
      form(response.form, [{ name: "text", label: "Your answer", rows: 3, required: true }], "Send", (values) =>
        send("POST", "stage/form", values).then(show),
      );
  };
  await send("POST", "stage/tap", { message: id, label }).then(show, (error) => toast(explain(error), "bad"));
}
