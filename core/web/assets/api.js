// Calls `/api`, under whatever prefix the page is served.

const KEY = `greenroom key ${location.pathname}`;
const READ_WITHIN = 20_000;
const CHANGE_WITHIN = 300_000;

/** @typedef {Record<string, string | number | null | undefined>} Query */

export class Refusal extends Error {
  /** @param {number} status 0 if the fleet did not answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {...number} statuses */
export const isRefusal = (error, ...statuses) => error instanceof Refusal && statuses.includes(error.status);

/** As a sentence. @param {unknown} error */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

/** A template in which each value stays one segment. @param {TemplateStringsArray} parts @param {...(string | number)} values */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** @param {string} route @param {Query} [query] @returns {Promise<any>} */
export const get = async (route, query) => (await request("GET", route, query)).json();

/** A read that may take long. The fleet drops it when `signal` is aborted.
 * @param {string} route @param {Query} query @param {AbortSignal} signal @returns {Promise<any>} */
export const seek = async (route, query, signal) =>
  (await request("GET", route, query, undefined, AbortSignal.any([signal, AbortSignal.timeout(CHANGE_WITHIN)]))).json();

/** Some changes are answered with no body.
 * @param {string} method @param {string} route @param {object} [body] @param {Query} [query] @returns {Promise<any>} */
export const send = async (method, route, body, query) =>
  JSON.parse((await (await request(method, route, query, body)).text()) || "{}");

/** @param {string} route */
export const bytesOf = async (route) =>
  (await request("GET", route, {}, undefined, AbortSignal.timeout(CHANGE_WITHIN))).arrayBuffer();

/** @param {string} code */
export async function signIn(code) {
  localStorage.setItem(KEY, (await send("POST", "session", { code })).key);
}

export async function signOut() {
  await send("POST", "sign-out");
  localStorage.removeItem(KEY);
  sessionStorage.clear();
}

/** @param {string} method @param {string} route @param {Query} [query] @param {object} [body]
 * @param {AbortSignal} [signal] */
async function request(method, route, query = {}, body, signal) {
  signal ??= AbortSignal.timeout(method === "GET" ? READ_WITHIN : CHANGE_WITHIN);
  const url = new URL(`api/${route}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null && value !== "") url.searchParams.set(name, String(value));
  }
  const isRaw = body instanceof Blob;
  const headers = {
    "greenroom-key": localStorage.getItem(KEY) ?? "",
    "content-type": isRaw ? "application/octet-stream" : "application/json",
  };
  const options = { method, headers, body: isRaw ? body : JSON.stringify(body), signal };
  const response = await fetch(url, options).catch(() => {
    throw new Refusal(0, "the fleet does not answer");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  if (response.status === 401 && route !== "session") {
    throw new Refusal(401, "you are signed out; open a link from `greenroom dashboard` in another tab, and try again");
  }
  if (!refusal && response.status > 500) throw new Refusal(0, "the fleet does not answer its proxy");
  throw new Refusal(response.status, refusal?.error ?? `the answer was ${response.status}, and not the fleet's own`);
}
