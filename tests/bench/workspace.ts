import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Holds the peers and each run's files. The temporary folder won't do, since it is often in memory. */
export const CACHE = join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "houseguest-bench");

const interruption = new AbortController();
/** Aborts on Ctrl-C. Whatever is waiting then throws, and each `using` on the way out cleans up. */
export const interrupted = interruption.signal;

export function unwindOnSignals() {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    Deno.addSignalListener(signal, () => interruption.abort(new Error("Interrupted.")));
  }
}

export function workFolder(name: string) {
  mkdirSync(CACHE, { recursive: true });
  const path = mkdtempSync(join(CACHE, `run-${name}-`));
  return {
    path,
    file: (...names: string[]) => join(path, ...names),
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }),
  };
}
