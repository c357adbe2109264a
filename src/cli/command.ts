import { type Command, InvalidArgumentError } from "commander";
import { UsageError } from "../core/errors.ts";

export const DEFAULT_POLICY_FILE = "houseguest.toml";

export interface CommonOptions {
  config?: string;
  json?: boolean;
}

/** Adds a command with the options that all of them take, and its example. */
export function addCommand(parent: Command, usage: string, about: { does: string; example: string }): Command {
  return parent.command(usage)
    .description(about.does)
    .option("--config <file>", `the policy file (default: ${DEFAULT_POLICY_FILE})`)
    .option("--json", "print JSON, one value to a line")
    .addHelpText("after", `\nExample:\n  houseguest ${about.example}`);
}

/** The command that only holds others, such as `optout`. It is added if it is not there. */
export function addGroup(program: Command, name: string, about?: { does: string; example: string }): Command {
  const group = program.commands.find((command) => command.name() === name) ?? program.command(name);
  return about
    ? group.description(about.does).addHelpText("after", `\nExample:\n  houseguest ${about.example}`)
    : group;
}

export function wholeNumber(least: number): (typed: string) => number {
  return (typed) => {
    if (/^\d{1,15}$/.test(typed) && Number(typed) >= least) return Number(typed);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

/** For an option that may be given more than once. */
export function repeated(typed: string, earlier: string[] = []): string[] {
  return [...earlier, typed];
}

/** Reads the FIELD=VALUE settings of a flag. `spelt` gives a field's own spelling. */
export function settingsIn(
  flag: string,
  typed: string[],
  spelt = (name: string): string => name,
): Record<string, string> {
  const settings = new Map<string, string>();
  for (const setting of typed) {
    const [, name, value] = /^\s*([^=\s]+)\s*=\s*(.*?)\s*$/s.exec(setting) ?? [];
    if (!name) throw new UsageError(`${flag} takes FIELD=VALUE, not "${setting}". Quote a value that has spaces.`);
    if (settings.has(spelt(name))) throw new UsageError(`${flag} gives ${spelt(name)} twice.`);
    settings.set(spelt(name), value);
  }
  return Object.fromEntries(settings);
}

/** Aborts on Ctrl-C or SIGTERM, so that the command can wind up. A second Ctrl-C ends the process at once. */
export function onShutdown(): Disposable & { signal: AbortSignal } {
  const shutdown = new AbortController();
  const signals: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT"] : ["SIGINT", "SIGTERM"];
  let firstAt = 0;
  const listener = (): void => {
    // One Ctrl-C arrives twice when a task runner passes it on.
    if (shutdown.signal.aborted && performance.now() - firstAt > 1000) Deno.exit(130);
    firstAt ||= performance.now();
    shutdown.abort();
  };
  for (const signal of signals) Deno.addSignalListener(signal, listener);
  return {
    signal: shutdown.signal,
    [Symbol.dispose]: () => signals.forEach((signal) => Deno.removeSignalListener(signal, listener)),
  };
}
