// The real program, in a folder of its own.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

/** Reached only when something is broken. */
export const DEADLINE = Number(process.env.GREENROOM_DEADLINE ?? 60_000);

/** @param {string} name @param {string} hint */
export function required(name, hint) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} must name ${hint}`);
  return value;
}

/** @template T @param {string} what @param {() => T | Promise<T>} find */
export async function until(what, find) {
  for (const end = Date.now() + DEADLINE; Date.now() < end; await pause(50)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`waited in vain until ${what}`);
}

export class Fleet {
  folder = mkdtempSync(join(tmpdir(), "greenroom-"));
  binary = resolve(required("GREENROOM", "the program"));
  // All runs share one cache, so that each plugin is compiled once.
  cache = join(dirname(this.binary), "rig-cache");
  options = {
    cwd: this.folder,
    env: { ...process.env, GREENROOM_CACHE: this.cache, GREENROOM_LOG: "info", NO_COLOR: "1" },
  };
  output = "";
  url = "";
  tokenFile = "";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  child;

  /** @param {Record<string, any>} file */
  constructor(file) {
    this.file = file;
    this.configure({ listen: "127.0.0.1:0" });
  }

  /** By rename, as editors do. @param {string} name @param {string} text */
  save(name, text) {
    writeFileSync(join(this.folder, "draft.tmp"), text);
    renameSync(join(this.folder, "draft.tmp"), join(this.folder, name));
  }

  /** @param {string} name */
  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** @param {object} keys */
  configure(keys) {
    this.save("fleet.yaml", JSON.stringify(Object.assign(this.file, keys), null, 2));
  }

  /** @param {"run" | "rehearse"} command @param {string[]} [script] Flags that make a rehearsal play by itself. */
  async start(command, script = []) {
    const child = (this.child = spawn(this.binary, [command, ...script], this.options));
    this.output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (this.output += chunk));
    const door = script.length ? /:(\d+)\/metrics\n/ : /:(\d+)\/#sign-in=\w+\n/;
    const [, port] = await until("the fleet listens", () => {
      if (child.exitCode !== null) throw new Error(this.output);
      return this.output.match(command === "run" ? /listen=127\.0\.0\.1:(\d+)/ : door);
    });
    this.url = `http://127.0.0.1:${port}`;
    this.tokenFile =
      command === "run" ? join(this.folder, "data/admin-token") : join(this.cache, `rehearsal-${port}.token`);
  }

  /** What `greenroom dashboard` prints. */
  link() {
    this.save("here.yaml", JSON.stringify({ ...this.file, listen: new URL(this.url).host }));
    return execFileSync(this.binary, ["dashboard", "-c", "here.yaml"], {
      ...this.options,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  /** As another operator, with the admin token. @param {string} method @param {string} route @param {object} [body] @returns {Promise<any>} */
  async api(method, route, body) {
    const headers = {
      authorization: `Bearer ${readFileSync(this.tokenFile, "utf8").trim()}`,
      "content-type": "application/json",
    };
    const response = await fetch(`${this.url}/api/${route}`, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(DEADLINE),
    });
    if (!response.ok) throw new Error(`${method} ${route}: ${await response.text()}`);
    return response.json();
  }

  async kill() {
    const { child } = this;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async remove() {
    if (this.child?.kill("SIGTERM"))
      await once(this.child, "exit", { signal: AbortSignal.timeout(5000) }).catch(() => this.kill());
    rmSync(this.tokenFile, { force: true });
    rmSync(this.folder, { recursive: true, force: true });
  }
}
