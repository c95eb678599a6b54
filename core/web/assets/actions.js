// What an operator can do to the fleet, from a page or from the palette.

import { path, send } from "./api.js";
import { attempt, confirmed } from "./dialog.js";
import { botName, fleet, isPaused } from "./fleet.js";
import { counted, cut, some } from "./format.js";
import { button } from "./widgets.js";

/** @param {string} bot */
const called = (bot) => `\u2068${cut(botName(bot), 40)}\u2069`;

/** @param {string} bot */
export const pause = (bot) => attempt(send("POST", path`bots/${bot}/pause`), `${called(bot)} is paused.`);

/** @param {string} bot */
export const resume = (bot) => attempt(send("POST", path`bots/${bot}/resume`), `${called(bot)} answers again.`);

/** @param {string} bot */
export async function restart(bot) {
  if (
    await confirmed(
      `Restart ${called(bot)}?`,
      "It disconnects from Discord, leaves any call, and connects again.",
      "Restart",
    )
  ) {
    await attempt(send("POST", path`bots/${bot}/restart`), `${called(bot)} has restarted.`);
  }
}

export async function takeOut() {
  const consequence = "Every bot disconnects, and stays so across restarts. Nothing said meanwhile is ever answered.";
  if (await confirmed("Take the fleet out?", consequence, "Take out"))
    await attempt(send("POST", "out"), "The fleet is out.");
}

export const lift = () => attempt(send("POST", "out/lift"), "The bots are connecting again.");

/** @param {string} node @param {number} held */
export async function drain(node, held) {
  const consequence =
    `It holds ${counted(held, "bot")}. Each moves to another node once it is idle, or after 10 s, unless no other can ` +
    "run it. The node keeps running, and takes no bot until the drain is lifted or it restarts.";
  const report = (/** @type {{ moved: string[], kept: string[] }} */ { moved, kept }) =>
    `${node} has handed over ${counted(moved.length, "bot")}.` +
    (kept.length ? ` No other node can run ${some(kept.map(botName))}.` : "");
  if (await confirmed(`Drain ${node}?`, consequence, "Drain")) await attempt(send("POST", "drain", { node }), report);
}

/** @param {string} node */
export async function liftDrain(node) {
  if (await confirmed(`Lift the drain of ${node}?`, "Idle bots move to it until it has its share.", "Lift"))
    await attempt(send("POST", "drain", { node, lift: true }), `${node} takes bots again.`);
}

export const reload = () =>
  attempt(send("POST", "reload"), `${fleet.status.cluster ? "This node's" : "The"} files are being read again.`);

export async function rollBack() {
  const consequence =
    "The good generation before this one runs, until the files are next edited. They are not touched.";
  if (await confirmed(fleet.status.cluster ? "Roll back this node alone?" : "Roll back?", consequence, "Roll back")) {
    await attempt(send("POST", "rollback"), ({ changes }) => `Rolled back, with ${counted(changes.length, "change")}.`);
  }
}

/** @param {Schedule} schedule */
export async function runSchedule({ name, bot }) {
  if (
    await confirmed(`Run ${name} now?`, `${called(bot)} takes a turn, and may post. The usual times stay.`, "Run now")
  ) {
    await attempt(send("POST", path`schedules/${name}/run`), ({ run, cause }) =>
      run ? `${name} is running.` : `No run: ${cause}.`,
    );
  }
}

/** @param {string} bot @param {boolean} [hasLabels] */
export function botControls(bot, hasLabels = true) {
  const [verb, glyph, work] = isPaused(bot)
    ? /** @type {const} */ (["Resume", "play", resume])
    : /** @type {const} */ (["Pause", "pause", pause]);
  const look = hasLabels ? "" : "plain";
  const { out } = fleet.status.holds;
  return [
    button(hasLabels ? verb : "", () => work(bot), { icon: glyph, look, name: `${verb} ${bot}` }),
    button(hasLabels ? "Restart" : "", () => restart(bot), {
      icon: "restart",
      look,
      name: `Restart ${bot}`,
      disabled: out,
    }),
  ];
}
