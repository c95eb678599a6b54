// Numbers and times as people read them.

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const fine = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const clockFace = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {number} value */
export const number = (value) => whole.format(value);

/** @param {number} value */
export const compact = (value) => short.format(value);

/** In the unit of the file's prices. @param {number} value */
export const money = (value) => (value >= 1 || value === 0 ? value.toFixed(2) : fine.format(value));

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** @param {number | null} value */
export function seconds(value) {
  if (value === null) return "–";
  if (value >= 1 || value === 0) return `${fine.format(value)} s`;
  return value >= 0.001 ? `${fine.format(value * 1e3)} ms` : `${fine.format(value * 1e6)} µs`;
}

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log2(size || 1) / 10));
  return `${fine.format(size / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {number} time */
export const clock = (time) => clockFace.format(time);

/** @param {number | string} time */
export const date = (time) => calendar.format(new Date(time));

/** @param {number | string} time */
export function relative(time) {
  const ahead = (new Date(time).getTime() - Date.now()) / 1000;
  const span = Math.abs(ahead);
  if (span < 10) return "just now";
  const [size, unit] =
    span < 60 ? [1, "s"] : span < 3600 ? [60, "min"] : span < 172_800 ? [3600, "h"] : [86_400, "days"];
  const amount = `${Math.floor(span / size)} ${unit}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}

/** @param {string} label */
export const words = (label) => label.replaceAll("_", " ");

/** @param {string} text @param {number} most */
export const cut = (text, most) => (text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text);

/** @param {string[]} names @param {number} [count] @param {number} [most] */
export function some(names, count = names.length, most = 3) {
  const shown = names.slice(0, most).map((name) => `\u2068${cut(name, 32)}\u2069`);
  return shown.join(", ") + (count > shown.length ? ` and ${number(count - shown.length)} more` : "");
}

/** @param {string} wanted @param {...string} texts */
export const matches = (wanted, ...texts) => texts.join(" ").toLowerCase().includes(wanted.trim().toLowerCase());
