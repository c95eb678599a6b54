import { runSchedule } from "../actions.js";
import { get, path } from "../api.js";
import { h } from "../dom.js";
import { botName, channelName } from "../fleet.js";
import { some } from "../format.js";
import { ago, badge, button, empty, faint, loaded, paging, panel, prose } from "../widgets.js";

/** @typedef {{ channels: string[], text: string | null, at?: string }} Digest */

/** @type {Page} */
export default function digests(view) {
  /** @type {import("../view.js").Resource<Items<Schedule>>} */
  const schedules = view.load(() => get("schedules"), 3000);
  const paged = paging(view, 5);
  /** Each is read from Discord, so only once for each run. @type {Map<string, { run: string, text: import("../view.js").Resource<Digest> }>} */
  const known = new Map();
  const latest = (/** @type {Schedule} */ { name, last }) => {
    const run = `${last?.id} ${last?.state}`;
    const entry = known.get(name) ?? { run, text: view.load(() => get(path`schedules/${name}/digest`)) };
    if (entry.run !== run) entry.text.refresh();
    known.set(name, { ...entry, run });
    return entry.text;
  };
  const one = (/** @type {Schedule} */ schedule) => {
    const { name, bot, channel, next, last, skipped } = schedule;
    const draw = (/** @type {Digest} */ { channels, text, at }) =>
      h(
        "div.body",
        {},
        h(
          "p",
          {},
          faint([
            `${some([botName(bot)])} sums up ${some(channels.map(channelName))} in ${channelName(channel)}`,
            at && [" · posted ", ago(at)],
            next && [" · next ", ago(next)],
          ]),
        ),
        text
          ? h("p.said.reading", {}, text)
          : h("p", {}, at ? "The last one has been deleted." : "None has been posted yet."),
        skipped && h("p.faint", {}, prose(`The latest time had no run: ${skipped.cause}.`)),
      );
    const state = last && last.state !== "answered" && badge(last.state, last.state === "running" ? "info" : "warn");
    return panel(
      h("bdi", {}, name),
      [state, button("Run now", () => runSchedule(schedule), { icon: "play" })],
      loaded(latest(schedule), draw),
    );
  };
  return () =>
    loaded(schedules, ({ items }) => {
      const all = items.filter((it) => it.kind === "digest");
      if (!all.length)
        return panel(
          null,
          null,
          empty("digest", "No digests are scheduled", "Give an entry of `schedules` a `digest` of some channels."),
        );
      return h(
        "div.stack",
        {},
        paged(all, (page) => page.map(one)),
      );
    });
}
