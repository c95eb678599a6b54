// What the host provides, as in wit/host.wit.

declare module "greenroom:policy/hearing@0.1.3" {
  export function getMedium(): "typed" | "recorded" | "aloud";
  export function wakeVariants(bot: string): string[];
}

declare module "greenroom:policy/log@0.1.3" {
  export function write(level: "debug" | "info" | "warn", text: string): void;
}

declare module "greenroom:policy/portrayal@0.1.3" {
  export type Position =
    | { tag: "at-depth"; val: { messages: number; narrator: "system" | "user" | "character" } }
    | { tag: "outlet"; val: string }
    | { tag: `${"before" | "after"}-${"character" | "note" | "examples"}` };
  export type Passage = { text: string; position: Position };
  export type Card = { note: Passage | null }
    & Record<"name" | "nickname" | "description" | "personality" | "scenario" | "examples", string>
    & Record<"systemPrompt" | "postHistoryInstructions", string>
    & Record<"greetings" | "groupGreetings" | "tags", string[]>;
  export function getCard(): Card | null;
  export function cardNames(): string[];
  export function lore(): Passage[];
  export function speakerPersona(): string | null;
  export function greeting(): string | null;
}

declare module "greenroom:policy/state@0.1.3" {
  export function bots(): string[];
  export function get(bot: string, key: string): string | null;
  export function set(bot: string, key: string, value: string): void;
  export function remove(bot: string, key: string): void;
  export function keys(bot: string): string[];
}

/** Goes to the operator's log. */
declare var console: Record<"debug" | "log" | "info" | "warn" | "error", (...values: unknown[]) => void>;
