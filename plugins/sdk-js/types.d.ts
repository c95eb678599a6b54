// What plugin.js exports, and the records of wit/ as it sees them. The files there document every field.

/** Returns one verdict for each candidate, in their order. */
export type Route<Settings> = (call: Call<Settings>, request: Request) => Verdict[];
export type ShapePrompt<Settings> = (call: Call<Settings>, scene: Scene, prompt: Prompt) => Prompt;
/** Returns the segment's new text, or `{ text, end: true }` to drop the rest of the reply. */
export type ShapeReply<Settings> = (call: Call<Settings>, scene: Scene, segment: Segment) => string | Shaped;
export type Speak<Settings> = (call: Call<Settings>, segment: Segment) => string | Shaped;

/** Everything that the SDK looks for in plugin.js. */
export interface Plugin<Settings = any> {
  /** Every setting, with its default. A setting must have its default's type, unless that is `null`. */
  defaults?: Settings;
  /** Called on load. Throwing refuses the settings. */
  check?: (settings: Settings) => void;
  /** Get each reply as one segment, at the cost of streaming. */
  wholeReply?: boolean | ((settings: Settings) => boolean);
  route?: Route<Settings>;
  shapePrompt?: ShapePrompt<Settings>;
  shapeReply?: ShapeReply<Settings>;
  speak?: Speak<Settings>;
}

/** A Discord snowflake, in decimal: a number cannot hold one, and JSON cannot hold a BigInt. */
export type Id = string;

export interface Call<Settings> {
  settings: Settings;
  now: Moment;
  /** In decimal. `Math.random()` follows it. */
  seed: string;
}

export interface Moment {
  unixMs: number;
  year: number;
  month: number;
  day: number;
  weekday: number;
  hour: number;
  minute: number;
  timezone: string;
}

export interface Person {
  id: Id;
  name: string;
  kind: "human" | "fleet-bot" | "outside-bot" | "webhook";
}

export interface Bot {
  key: string;
  name: string;
  names: string[];
  user: Id | null;
  role: Id | null;
}

export interface Place {
  channel: Id;
  parent: Id | null;
  server: Id | null;
  name: string | null;
}

export interface Segment {
  before: string;
  returned: string;
  text: string;
  last: boolean;
}

export interface Shaped {
  text: string;
  end?: boolean;
}

export interface Message {
  id: Id;
  author: Person;
  fromOperator: boolean;
  text: string;
  attachments: string[];
  hasForward: boolean;
  hasEmbed: boolean;
  repliedTo: Person | null;
  mentions: Person[];
}

export interface Rule {
  channels: Id[];
  users: Id[];
  servers: Id[];
  contains: string[];
  startsWith: string[];
  action: "answer" | "ignore";
}

export type Reason =
  | "mention" | "role-mention" | "reply" | "name" | "summons" | "direct-message" | "home" | "follow-up" | "rule"
  | "not-addressed" | "directed-elsewhere" | "blank" | "closure" | "noise" | "plugin";

export interface Verdict {
  answer: boolean;
  reason: Reason;
  detail: string;
}

export interface Candidate {
  bot: Bot;
  atHome: boolean;
  followingUp: boolean;
  askedQuestion: boolean;
  rules: Rule[];
  previous: Verdict;
}

export interface Request {
  message: Message;
  place: Place;
  namesAnywhere: boolean;
  summons: string[];
  candidates: Candidate[];
  others: Bot[];
}

export interface Label {
  id: Id;
  name: string;
}

export interface Scene {
  bot: Bot;
  others: Bot[];
  speaker: Person;
  people: Person[];
  labels: Label[];
  place: Place;
}

export interface Line {
  role: "user" | "assistant";
  speaker?: string | null;
  author?: Id | null;
  text: string;
}

export interface Prompt {
  system: string;
  lines: Line[];
}

export type Narrator = "system" | "user" | "character";

export type Anchor =
  | "before-character" | "after-character" | "before-note" | "after-note" | "before-examples" | "after-examples";

export type Passage =
  | { text: string; position: Anchor }
  | { text: string; position: "at-depth"; messages: number; narrator: Narrator }
  | { text: string; position: "outlet"; outlet: string };

export interface Card {
  name: string;
  nickname: string;
  description: string;
  personality: string;
  scenario: string;
  examples: string;
  systemPrompt: string;
  postHistoryInstructions: string;
  greetings: string[];
  groupGreetings: string[];
  note: Passage | null;
  tags: string[];
}
