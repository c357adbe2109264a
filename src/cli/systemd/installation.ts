import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PERMISSIONS, RUN_BUNDLE } from "../permissions.ts";

/** How to start this very program again, with no shell, PATH or Node.js. */
export interface Installation {
  command: string[];
  /** All that it reads in order to start. */
  paths: string[];
  /** Deno's cache, where a checkout's packages are. */
  packages?: string;
}

export function thisInstallation(): Installation {
  const program = Deno.execPath();
  if (Deno.build.standalone) return { command: [program], paths: [program] };
  const main = fileURLToPath(Deno.mainModule);
  if (main.endsWith(".js")) {
    return { command: [program, ...RUN_BUNDLE, main], paths: [program, dirname(dirname(main))] };
  }

  const checkout = resolve(main, "../../..");
  const packages = resolve(
    Deno.env.get("DENO_DIR") || join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "deno"),
  );
  const config = ["--config", join(checkout, "deno.json"), "--cached-only"];
  return {
    command: [program, "run", ...config, "--no-prompt", ...PERMISSIONS, main],
    paths: [program, checkout, packages],
    packages,
  };
}
