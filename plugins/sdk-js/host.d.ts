// What the host provides, as in wit/host.wit.

declare module "greenroom:policy/hearing@0.1.2" {
  export function getMedium(): "typed" | "recorded" | "aloud";
  export function wakeVariants(bot: string): string[];
}

declare module "greenroom:policy/log@0.1.2" {
  export function write(level: "debug" | "info" | "warn", text: string): void;
}

declare module "greenroom:policy/state@0.1.2" {
  export function bots(): string[];
  export function get(bot: string, key: string): string | null;
  export function set(bot: string, key: string, value: string): void;
  export function remove(bot: string, key: string): void;
  export function keys(bot: string): string[];
}

/** Goes to the operator's log. */
declare var console: Record<"debug" | "log" | "info" | "warn" | "error", (...values: unknown[]) => void>;
