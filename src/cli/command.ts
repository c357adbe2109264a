// What several commands take or do.
import * as z from "zod";
import { UsageError } from "../core/errors.ts";

export const DEFAULT_POLICY_FILE = "houseguest.toml";

/** `placeholder` is what help calls a flag's value. */
export const PATH = z.string().meta({ placeholder: "file" });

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
