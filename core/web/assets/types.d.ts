// What the routes answer, as far as the pages read it. docs/api.md describes them.

type Child = Node | string | number | false | null | undefined | Child[];
type Tone = "good" | "warn" | "bad" | "info" | "quiet";
type Page = (view: import("./view.js").View) => () => Child;
type Items<T> = { items: T[] };
type Listing<T> = { items: T[]; total: number; next: number | null };

interface Actor {
  kind: string; name: string; id: string; state: "up" | "restarting" | "parked";
  restarts: number; mailbox_depth: number; last_failure: string | null; children: Actor[];
}
interface BotStatus {
  name: string; connected: boolean; parked: string | null; held_back: string | null; node?: string; unplaced?: string;
}
interface Trouble { watchdog: string; subject: string; text: string }
interface ClusterNode {
  name: string; fence: number; release: string; generation: number; state: "up" | "late" | "draining" | "starting";
  is_self: boolean; leads: boolean; up_seconds: number; lease_left_seconds: number;
  bots: string[]; differs: string[]; has_rejected_reload: boolean; troubles: Trouble[];
}
interface Cluster { node: string; cut_off: string | null; lease_seconds: number; nodes: ClusterNode[] }
interface Room {
  name: string; listen: string; people: number; paused: string | null; is_quiet: boolean;
  floor: { holder: string | null; speaking: string[]; silent: string[] };
  sessions: { bot: string; links: Record<string, boolean>; trouble: string | null }[];
}
interface Pulse {
  ready: boolean; generation: number; holds: { out: boolean; paused: string[] }; rolled_back: boolean;
  troubles: Trouble[]; cluster?: Cluster;
  rejected_reload: string | null; needs_restart: string[]; bots: BotStatus[]; rooms: Room[]; tree: Actor | null;
  restarts: { kind: string; name: string; count: number }[]; started: number; erasures: number;
  rehearsal: boolean; version: string;
}
interface Inventory {
  bots: { key: string; name: string; model: string; has_voice: boolean; team: string[] }[];
  members: Inventory["bots"];
  channels: { name: string; id: string; mode: string }[];
  servers: { id: string; bots: string[] }[];
  models: { name: string; provider: string; model: string; at: string | null; bots: string[] }[];
  mcp_servers: { name: string; transport: string; at: string | null; bots: string[] }[];
  ledger_agents: { name: string; wakes: string[]; has_token: boolean; has_webhook: boolean }[];
}
interface Card {
  id: string; kind: string; bot: string; channel: string; owner: string | null; opened: number; expires: number;
  question: { title: string; detail: string; is_cut: boolean; options: { label: string; allows: boolean | null }[] } | null;
}

interface Place { channel: string; parent: string | null; server: string | null }
interface Group { state: string; reason: string; because: string; bots: string[]; count: number }
interface FeedItem {
  id: string; at: number; place: Place; deleted: boolean; channel: string | null;
  author: string; author_kind: string; author_name: string | null; text: string | null; groups: Group[];
}
interface BotAccount {
  bot: string; state: string; reason: string | null; because: string | null; decided_by: string | null;
  replies: string[]; trail: string[]; change: string | null;
}
interface Account {
  message: string; state: string; about: { place: Place; author: string } | null; notes: string[]; bots: BotAccount[];
}
interface Tally {
  turns: number; failed: number; prompt_tokens: number; reply_tokens: number; cost: number;
  median: number | null; p95: number | null; first_output: number | null;
}
interface Series { from: number; step: number; points: Tally[]; whole: Tally; bots: { bot: string; whole: Tally }[] }
interface Generations {
  reloads: { at: number; generation: number | null; changes: string[]; more_changes: number; rejected: string | null }[];
  plugins: {
    name: string; kind: string; bots: string[]; path: string | null; size: number | null; quarantined: string | null;
    figures: { calls: number; seconds: number; failures: number };
  }[];
}
interface Schedule {
  name: string; kind: string; bot: string; channel: string; next: string | null;
  last: { id: string; at: string; state: string } | null; skipped: { at: string; cause: string } | null;
}
interface Task {
  id: number; task: string; state: string; owner: string; from: string | null; scope: string | null;
  expires: string | null; updated: string; latest: string | null;
  entries?: { kind: string; by: string; at: string; text: string; proof: string | null }[];
}

interface Entry {
  id: number; tags: string[]; bots: string[] | null; scope: string; from: { bot: string } | null;
  created: string; updated: string; pinned?: boolean;
}
interface Memory extends Entry { type: string; name: string; text: string; state: string }
interface JournalEntry extends Entry { title: string; text: string; actor: string }
interface Fact extends Entry { key: string; value: string; note: string }
interface SharedFile extends Entry { name: string; size: number; is_text: boolean; trouble: string | null; actor: string }
interface Revision { version: number; text: string; actor: string; updated: string }
interface Persona {
  file: string; kind: string; path: string | null; text: string; sha256: string;
  read_only: string | null; shared_with: string[];
}
interface StageMessage {
  id: string; at: number; bot: string | null; author: string; text: string; reactions: string[];
  buttons: { label: string; style: number; disabled: boolean }[];
  files: { name: string; text: string; is_cut: boolean }[];
}
