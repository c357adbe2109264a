import { Command, CommanderError } from "commander";
import { FaultError, UsageError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import { Exit, flush, logError, ReaderGone } from "./output.ts";

/** In the order of `--help`. Only the module that is asked for is loaded, so each command starts quickly. */
const MODULES: [names: string[], load: () => Promise<object>][] = [
  [["demo"], () => import("./commands/demo.ts")],
  [["init"], () => import("./commands/init.ts")],
  [["crawl"], () => import("./commands/crawl.ts")],
  [["refresh"], () => import("../operations/refresh/refresh.ts")],
  [["export"], () => import("../operations/records/export.ts")],
  [["import"], () => import("../operations/feeds/import-file.ts")],
  [["offers"], () => import("../operations/offers.ts")],
  [["extract"], () => import("./commands/extract.ts")],
  [["teach"], () => import("./commands/teach.ts")],
  [["reextract"], () => import("../operations/records/reextract.ts")],
  [["status"], () => import("../operations/sites/status.ts")],
  [["quality"], () => import("../operations/sites/quality.ts")],
  [["explain"], () => import("../operations/sites/explain-url.ts")],
  [["requests"], () => import("../operations/log/list-requests.ts")],
  [["audit"], () => import("../operations/log/audit.ts")],
  [["pause", "resume"], () => import("../operations/sites/pause.ts")],
  [["optout"], () => import("../operations/registers/opt-outs.ts")],
  [["consent"], () => import("../operations/registers/consents.ts")],
  [["takedown"], () => import("../operations/registers/takedowns.ts")],
  [["review"], () => import("../operations/review/review.ts")],
  [["health"], () => import("../operations/health/health.ts")],
  [["keys", "verify"], () => import("./commands/keys.ts")],
  [["serve"], () => import("./commands/serve.ts")],
  [["tokens"], () => import("../operations/tokens.ts")],
  [["webhooks"], () => import("../operations/webhooks/webhooks.ts")],
  [["bot-page"], () => import("./commands/bot-page.ts")],
  [["systemd"], () => import("./commands/systemd.ts")],
  [["backup"], () => import("./commands/backup.ts")],
  [["copy"], () => import("./commands/copy.ts")],
  [["doctor"], () => import("./commands/doctor.ts")],
];

/** Runs one command line, and gives its exit status: 0 done, 1 failed, 2 wrong usage or policy. */
export async function runProgram(args: string[]): Promise<number> {
  const program = new Command("houseguest")
    .description("A web crawler that keeps the promises on its bot page.")
    .version(VERSION)
    .addHelpText(
      "after",
      "\nStart with `houseguest demo`. `houseguest COMMAND --help` shows a command's options and an example.",
    )
    .exitOverride();
  const asked = MODULES.filter(([names]) => names.includes(args[0]));
  for (const [, load] of asked.length > 0 ? asked : MODULES) await addCommands(program, await load());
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

/** A module holds declared operations, or adds commands of its own. */
async function addCommands(program: Command, module: { register?(program: Command): void }): Promise<void> {
  if (module.register) return module.register(program);
  const [{ addDeclared }, { declarationsIn }] = [
    await import("./declared.ts"),
    await import("../operations/operation.ts"),
  ];
  for (const [, declared] of declarationsIn(module)) addDeclared(program, declared);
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
