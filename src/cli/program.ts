import { Command, CommanderError } from "commander";
import { FaultError, UsageError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import type * as Declared from "./declared.ts";
import { MODULES } from "./modules.ts";
import { Exit, flush, hold, logError, ReaderGone } from "./output.ts";

/** Runs one command line, and gives its exit status: 0 done, 1 failed, 2 wrong usage or policy. */
export async function runProgram(args: string[]): Promise<number> {
  const program = new Command("houseguest")
    .description("A web crawler that keeps the promises on its bot page.")
    .version(VERSION)
    .addHelpText(
      "after",
      "\nStart with `houseguest demo`. `houseguest COMMAND --help` shows a command's options and an example.",
    )
    .configureOutput({ writeOut: hold })
    .exitOverride();
  const asked = MODULES.filter(([names]) => names.includes(args[0]));
  const needed = asked.length > 0 || ["--version", "-V"].includes(args[0]) ? asked : MODULES;
  for (const [, path] of needed) (await load<typeof Declared>("./declared.ts")).addCommands(program, await load(path));
  try {
    try {
      await program.parseAsync(args, { from: "user" });
    } finally {
      await flush();
    }
    return 0;
  } catch (error) {
    return exitStatusFor(error);
  }
}

/**
 * Only the modules that are asked for are loaded, so each command starts quickly. Deno would read all that an
 * `import()` names in full before it ran anything, so the path is worked out, and the builds list these modules.
 */
function load<Module>(path: string): Promise<Module> {
  return import(import.meta.url.endsWith(".ts") ? path : path.replace(/ts$/, "js"));
}

function exitStatusFor(error: unknown): number {
  if (error instanceof ReaderGone) return 0;
  if (error instanceof Exit) return error.status;
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isExpected = error instanceof UsageError || error instanceof FaultError ||
    (error instanceof Error && "code" in error);
  logError(
    isExpected || !(error instanceof Error) ? (error as Error).message ?? String(error) : error.stack ?? error.message,
  );
  return error instanceof UsageError ? 2 : 1;
}
