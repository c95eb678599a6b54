// Line drawings on a grid of 20 by 20.

import { svg } from "./dom.js";

const RING = "M10 3a7 7 0 1 0 0 14a7 7 0 0 0 0-14";
const PATHS = {
  overview: "M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z",
  bot: "M5 7h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2M10 7V3.5M7.5 11v1M12.5 11v1",
  tree: "M3 3h6v4H3zM6 7v8h5M6 10h5M11 8.5h6v3h-6zM11 13.5h6v3h-6z",
  nodes: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.1M6 14h.1M10 6h4M10 14h4",
  pulse: "M2 10h4l2-6 4 12 2-6h4",
  voice: "M10 2.5a2.5 2.5 0 0 1 2.5 2.5v4a2.5 2.5 0 0 1-5 0V5A2.5 2.5 0 0 1 10 2.5M4.5 9a5.5 5.5 0 0 0 11 0M10 14.5v3",
  chart: "M3 3v14h14M7 13V9M11 13V5M15 13v-3",
  chat: "M4 4h12a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H9l-4 3v-3H4a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1",
  shield: "M10 2.5l6 2V10c0 3.5-2.5 6-6 7.5C6.5 16 4 13.5 4 10V4.5zM7.5 10l2 2 3-4",
  ledger: "M3 5l1.5 1.5L7 4M3 11l1.5 1.5L7 10M10 5h7M10 11h7M10 16h7M4 16h2",
  box: "M10 2.5l7 3.5v8l-7 3.5L3 14V6zM3 6l7 3.5L17 6M10 9.5v8",
  layers: "M10 3l7.5 4-7.5 4-7.5-4zM2.5 10.5l7.5 4 7.5-4M2.5 13.5l7.5 4 7.5-4",
  memory: "M5 3h10v14l-5-3.5L5 17z",
  journal: "M10 5C8 3.5 5.5 3.5 3 4v11c2.5-.5 5-.5 7 1c2-1.5 4.5-1.5 7-1V4c-2.5-.5-5-.5-7 1v11",
  tag: "M3 3h6.5l7.5 7.5-6.5 6.5L3 9.5zM6.5 6.5h.1",
  file: "M5 2.5h6l4 4v11H5zM11 2.5v4h4",
  digest: "M3 4h14v12H3zM6 7.5h8M6 10h8M6 12.5h4",
  trash: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5L6 17h8l1-11.5M8.5 9v5M11.5 9v5",
  person: "M10 3a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 10 3M3.5 17c.5-6 12.5-6 13 0",
  rules: "M10 3v14M6 17h8M4 6h12M5 6l-2.5 6h5zM15 6l-2.5 6h5z",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11M13 13l4 4",
  menu: "M3 5h14M3 10h14M3 15h14",
  close: "M5 5l10 10M15 5L5 15",
  theme: `${RING}v14M10 6.5h5.5M10 10h7M10 13.5h5.5`,
  leave: "M8 3H4v14h4M8 10h9M14 7l3 3-3 3",
  pause: "M7 4.5v11M13 4.5v11",
  play: "M6 4l10 6-10 6z",
  restart: "M16 10a6 6 0 1 1-2-4.5l2 2M16 3.5v4h-4",
  plus: "M10 4v12M4 10h12",
  edit: "M4 16l.8-3.6L13.5 3.7l2.8 2.8-8.7 8.7z",
  pin: "M7 3h6l-.5 5 2.5 3.5H5L7.5 8zM10 11.5V17",
  download: "M10 3v10M6 9.5l4 4 4-4M4 17h12",
  chevron: "M8 5l5 5-5 5",
  alert: "M10 3l8 13.5H2zM10 8v4M10 14.2v.1",
  info: `${RING}M10 9.5v4M10 6.7v.1`,
  check: "M4 10.5l4 4 8-9",
  history: `${RING}M10 6v4l3 2`,
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
