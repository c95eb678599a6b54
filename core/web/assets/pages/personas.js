import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { editor } from "../editor.js";
import { botName, fleet } from "../fleet.js";
import { counted, matches, some } from "../format.js";
import { botLabel, link, notice, panel, search, segments } from "../widgets.js";

const BOTS_SHOWN = 12;

/** @param {Persona} persona */
function stored({ text, sha256, read_only, path: file, shared_with }) {
  const sharing = shared_with.length ? `, shared with ${some(shared_with.map(botName))}` : "";
  return { text, version: sha256, readOnly: read_only, note: `in ${file ?? "the fleet's file"}${sharing}` };
}

/** @type {Page} */
export default function personas(view) {
  const bot = view.params.get("bot") ?? fleet.inventory.bots[0]?.key ?? "";
  const file = view.params.get("file") ?? "persona";
  const route = path`personas/${bot}/${file}`;
  let wanted = "";
  /** @type {import("../view.js").Resource<Items<Persona>>} */
  const files = view.load(() => get("personas", { bot }));
  const draw = editor(view, {
    name: route,
    placeholder: "Who is this bot, and how does it speak?",
    read: () => get(route).then(stored),
    write: ({ text, version }) => send("PUT", route, { text, if_sha256: version, actor: "dashboard" }).then(stored),
    history: () => get(route, { history: "true" }),
  });
  const entry = (/** @type {{ key: string }} */ { key }) =>
    h(
      "a",
      { href: link("personas", { bot: key }), "aria-current": key === bot ? "true" : null, "data-key": key },
      botLabel(key),
    );
  return () => {
    const all = fleet.inventory.bots;
    const found = all.filter((it) => matches(wanted, it.key, it.name));
    const names = files.data?.items.map((it) => /** @type {[string, string]} */ ([it.file, it.file])) ?? [];
    const tabs =
      names.length > 1 &&
      segments("File", names, file, (name) => (location.hash = link("personas", { bot, file: name })));
    return [
      fleet.status.rehearsal && notice("info", "This is a rehearsal, but a save changes the fleet's real files."),
      h(
        "div.sided",
        {},
        h(
          "div.picker",
          {},
          all.length > BOTS_SHOWN &&
            search(
              "Find a bot",
              view.on((text) => (wanted = text)),
            ),
          found.slice(0, BOTS_SHOWN).map(entry),
          found.length > BOTS_SHOWN && h("p.faint", {}, `and ${counted(found.length - BOTS_SHOWN, "other")}`),
        ),
        panel(h("bdi", {}, botName(bot)), tabs, draw()),
      ),
    ];
  };
}
