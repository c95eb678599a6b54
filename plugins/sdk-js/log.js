// Lines for the operator's log. `console` goes there too.

import { write } from "greenroom:policy/log@0.1.3";

let isOpen = false;

/** A module's top level runs during the build, where there is no host to write to. */
export function openLog() {
  isOpen = true;
}

/** @param {"debug" | "info" | "warn"} level */
function writer(level) {
  return (/** @type {unknown[]} */ ...values) => {
    if (isOpen) write(level, values.map(show).join(" ").toWellFormed());
  };
}

export const log = { debug: writer("debug"), info: writer("info"), warn: writer("warn") };

// The engine has none.
globalThis.console = { ...log, log: log.info, error: log.warn };

/** @param {unknown} value */
export function show(value) {
  if (typeof value !== "object" || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item));
  } catch {
    return "[an object that JSON cannot show]";
  }
}
