// What the three builds share. Each runs as a task, in the top folder of the checkout.
import { join } from "node:path";
import process from "node:process";
import { MODULES } from "../modules.ts";

export const MAIN = "src/cli/main.ts";
/** What MAIN loads by a path that no tool can follow: the commands, and the Worker. */
export const LOADED = [...MODULES.map(([, path]) => path), "./declared.ts", "../crawl/workers/main.ts"]
  .map((path) => join("src/cli", path));
/** Where MAIN is in a bundle. */
export const BUNDLED_MAIN = "cli/main.js";

/** Runs a program, and shows its output only if it fails. The build then ends with the same status. */
export function run(program: string, ...args: string[]): void {
  const { code, stdout, stderr } = new Deno.Command(program, { args }).outputSync();
  if (code === 0) return;
  console.error(`${new TextDecoder().decode(stdout)}${new TextDecoder().decode(stderr)}error: ${program} failed.`);
  process.exit(code);
}

/** Writes the command, its Worker and the library as JavaScript that needs no packages. Minified, it starts sooner. */
export function bundle(folder: string): void {
  const options = ["--code-splitting", "--minify", "--sourcemap=linked", "--outdir", folder];
  run(Deno.execPath(), "bundle", ...options, MAIN, ...LOADED, "src/mod.ts");
}

/** A folder that is removed when the build ends, however it ends. */
export function scratchFolder(options?: Deno.MakeTempOptions): string {
  const folder = Deno.makeTempDirSync({ prefix: "houseguest-", ...options });
  process.on("exit", () => Deno.removeSync(folder, { recursive: true }));
  return folder;
}
