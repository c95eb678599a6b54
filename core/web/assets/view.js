// The life of one page: what it has read, and when it reads again.

import { isRefusal } from "./api.js";

const RETRY_AFTER = 2000;

/** @template T */
export class Resource {
  /** @type {T | undefined} */
  data;
  /** @type {unknown} */
  error;
  /** The data on show answers an earlier question. */
  isStale = false;
  isReading = false;
  #latest = new AbortController();
  #timer = 0;
  #isDue = false;

  /** @param {View} view @param {(signal: AbortSignal) => Promise<T>} read @param {number} every */
  constructor(view, read, every) {
    this.view = view;
    this.read = read;
    this.every = every;
    const wake = () => this.#isDue && this.refresh();
    document.addEventListener("visibilitychange", wake, { signal: view.signal });
    view.signal.addEventListener("abort", () => this.#latest.abort());
    this.refresh();
  }

  /** A read calls off the one before it. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#isDue = false;
    if (this.view.signal.aborted) return;
    this.#latest.abort();
    const { signal } = (this.#latest = new AbortController());
    this.isReading = true;
    const outcome = await this.read(signal).then(
      (data) => ({ data, error: undefined }),
      (error) => ({ error }),
    );
    if (signal.aborted) return;
    Object.assign(this, outcome, { isStale: false, isReading: false });
    this.view.redraw();
    const wait = isRefusal(this.error, 0, 401, 503) ? RETRY_AFTER : this.every;
    // A hidden tab asks for nothing.
    if (wait) this.#timer = window.setTimeout(() => (document.hidden ? (this.#isDue = true) : this.refresh()), wait);
  }

  /** For when the question has changed. */
  reload() {
    this.isStale = true;
    this.view.redraw();
    return this.refresh();
  }
}

export class View {
  #closing = new AbortController();
  signal = this.#closing.signal;
  /** @type {Resource<any>[]} */
  #resources = [];

  /** @param {URLSearchParams} params @param {() => void} redraw */
  constructor(params, redraw) {
    this.params = params;
    this.redraw = redraw;
  }

  /** @template T @param {(signal: AbortSignal) => Promise<T>} read
   * @param {number} [every] Milliseconds. @returns {Resource<T>} */
  load(read, every = 0) {
    const resource = new Resource(this, read, every);
    this.#resources.push(resource);
    return resource;
  }

  /** A handler that makes a change and shows it. @param {(given: any) => unknown} change */
  on(change) {
    return (/** @type {any} */ event) => {
      change(event);
      this.redraw();
    };
  }

  refresh() {
    return Promise.all(this.#resources.map((resource) => resource.refresh()));
  }

  close() {
    this.#closing.abort();
  }
}
