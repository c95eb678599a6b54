// Reads settings, taking their names and types from the plugin's defaults.

/** Settings that do not fit. The message is for the operator. */
export class Refusal extends Error {}

const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g;

/**
 * A setting that is given replaces its default whole.
 * @param {string} json
 * @param {Record<string, unknown>} [defaults]
 */
export function readSettings(json, defaults = {}) {
  const given = JSON.parse(/\d{16}/.test(json) ? json.replace(STRING_OR_NUMBER, quoteId) : json);
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(defaults, name)) {
      const known = Object.keys(defaults).map((key) => `\`${key}\``);
      throw new Refusal(`unknown setting \`${name}\`; expected ${known.join(", ") || "none"}`);
    }
    compare(value, defaults[name], name);
  }
  return { ...defaults, ...given };
}

/**
 * An id written without quotes would lose its last digits as a number.
 * @param {string} token
 */
function quoteId(token) {
  return /^\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

/**
 * Where the items of a default list or map are all of one type, those given must be too.
 * @param {unknown} value
 * @param {unknown} model
 * @param {string} path
 */
function compare(value, model, path) {
  if (model === null || model === undefined) return;
  if (kindOf(value) !== kindOf(model)) {
    const found = typeof value === "object" ? kindOf(value) : JSON.stringify(value);
    throw new Refusal(`setting \`${path}\` must be ${kindOf(model)}, not ${found}`);
  }
  if (typeof model !== "object") return;
  const items = Object.values(model);
  if (new Set(items.map(kindOf)).size !== 1) return;
  for (const [key, item] of Object.entries(Object(value))) {
    compare(item, items[0], Array.isArray(model) ? `${path}[${key}]` : `${path}.${key}`);
  }
}

/** @param {unknown} value */
export function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return "a list";
  if (value instanceof Promise) return "a promise (a plugin cannot be async)";
  if (typeof value === "string") return "text";
  if (typeof value === "boolean") return "true or false";
  return typeof value === "object" ? "a map" : `a ${typeof value}`;
}
