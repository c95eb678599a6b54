import { reload, rollBack } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { fleet } from "../fleet.js";
import { bytes, counted, number, seconds } from "../format.js";
import { ago, badge, botList, button, faint, loaded, notice, paging, panel, prose, table } from "../widgets.js";

/** @type {Page} */
export default function generations(view) {
  /** @type {import("../view.js").Resource<Generations>} */
  const known = view.load(() => get("generations"), 5000);
  const [pagedPlugins, pagedReloads] = [paging(view), paging(view, 10)];
  const draw = (/** @type {Generations} */ { plugins, reloads }) =>
    h(
      "div.stack",
      {},
      panel("Plugins", null, pagedPlugins(plugins, pluginTable)),
      panel(
        "Since the start",
        null,
        pagedReloads(reloads, (page) => h("ol.timeline.body", {}, page.map(event))),
      ),
    );
  return () => {
    const { generation, rolled_back, rejected_reload, needs_restart, rehearsal } = fleet.status;
    return [
      h(
        "div.toolbar",
        {},
        h("h2", {}, `Generation ${generation} is running`),
        rolled_back && badge("rolled back", "warn"),
        h(
          "div.tools.end",
          {},
          !rehearsal && button("Roll back", rollBack, { icon: "history" }),
          button("Reload the files", reload, { icon: "restart", look: "primary" }),
        ),
      ),
      rejected_reload &&
        notice("bad", [
          h("strong", {}, "The files on disk were rejected, and are not what is running."),
          diagnostics(rejected_reload),
        ]),
      needs_restart.map((key) => notice("info", prose(`The change to \`${key}\` needs a restart to take effect.`))),
      loaded(known, draw),
    ];
  };
}

/** @param {string} text */
const diagnostics = (text) => h("pre.exact", { tabindex: 0 }, text);

/** @param {Generations["plugins"]} rows */
const pluginTable = (rows) =>
  table(rows, (it) => `${it.kind} ${it.path}`, [
    [
      "Plugin",
      (it) => [
        h("bdi.name", {}, it.name),
        h("p.faint", {}, it.path ? `${it.kind} · ${it.path} · ${bytes(it.size ?? 0)}` : "built in"),
      ],
      "lead",
    ],
    [
      "State",
      (it) =>
        it.quarantined ? [badge("quarantined", "bad"), h("p.faint", {}, it.quarantined)] : badge("running", "good"),
    ],
    ["Used by", (it) => botList(it.bots)],
    ["Calls", (it) => number(it.figures.calls), "figure"],
    ["Mean time", ({ figures }) => seconds(figures.calls ? figures.seconds / figures.calls : null), "figure"],
    ["Failures", (it) => number(it.figures.failures), "figure"],
  ]);

/** @param {Generations["reloads"][number]} reloaded */
function event({ at, generation, changes, more_changes, rejected }) {
  const isRunning = generation === fleet.status.generation;
  const unchanged = generation === 1 ? "The fleet started." : "Nothing that runs has changed.";
  const lines = [...changes, ...(more_changes ? [`and ${counted(more_changes, "more change")}`] : [])];
  return h(
    rejected ? "li.bad" : isRunning ? "li.good" : "li",
    {},
    h("div.byline", {}, h("strong", {}, rejected ? "Rejected" : `Generation ${generation}`), faint(ago(at))),
    rejected
      ? diagnostics(rejected)
      : lines.length
        ? lines.map((line) => h("p.said", {}, prose(line)))
        : h("p.faint", {}, unchanged),
  );
}
