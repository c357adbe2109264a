// What the three builds share. Each runs as a task, in the top folder of the checkout.
import process from "node:process";

export const MAIN = "src/cli/main.ts";
export const WORKER = "src/crawl/workers/main.ts";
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
  run(Deno.execPath(), "bundle", ...options, MAIN, WORKER, "src/mod.ts");
}

/** A folder that is removed when the build ends, however it ends. */
export function scratchFolder(options?: Deno.MakeTempOptions): string {
  const folder = Deno.makeTempDirSync({ prefix: "houseguest-", ...options });
  process.on("exit", () => Deno.removeSync(folder, { recursive: true }));
  return folder;
}
