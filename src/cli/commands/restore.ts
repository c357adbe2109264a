import type { Command } from "commander";
import { count } from "../../core/text.ts";
import { restore } from "../../operations/database/database.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { policyFor } from "../context.ts";
import { printResult } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "restore <file>", {
    does: "put a backup in place of the database, and keep the opt-outs and takedowns that came after it",
    example: "restore backups/2026-12-01.db",
  }).action(async (file: string, options: CommonOptions) => {
    const carried = await restore(policyFor(options), file);
    const later = `${count(carried.optOuts, "opt-out")} and ${count(carried.takedowns, "takedown")}`;
    await printResult(options.json, carried, `Restored ${file}, and carried over ${later} that came after it.`);
  });
}
