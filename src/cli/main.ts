import { realpathSync } from "node:fs";
import { join, sep } from "node:path";
import process from "node:process";
import { logError } from "./output.ts";
import { runProgram } from "./program.ts";

/**
 * `deno task` starts in the checkout, but paths mean the user's own folder. On Linux the task goes back there through
 * /proc. Elsewhere it has only INIT_CWD to pass on, which Deno leaves as it is if npm or another task has set it.
 */
function returnToUserFolder(): boolean {
  const folder = Deno.env.get("HOUSEGUEST_CWD");
  if (!folder) return true;
  if (!join(realpathSync(folder), sep).startsWith(join(realpathSync("."), sep))) {
    logError(
      `Cannot tell which folder you are in: INIT_CWD says ${folder}, which is outside the checkout.\n` +
        "If another program set it, unset it. To work outside the checkout, install the command: `deno task install`.",
    );
    return false;
  }
  Deno.chdir(folder);
  return true;
}

process.exitCode = returnToUserFolder() ? await runProgram(Deno.args) : 2;
