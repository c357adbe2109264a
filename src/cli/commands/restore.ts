import { count } from "../../core/text.ts";
import * as database from "../../operations/database/database.ts";
import { command } from "../../operations/operation.ts";
import { PATH } from "../command.ts";

export const restore = command({
  summary: "Put a backup in place of the database, and keep the opt-outs and takedowns that came after it",
  usage: "restore <file>",
  example: "restore backups/2026-12-01.db",
  flags: { file: PATH },
  async run({ file }, { policy, result }) {
    const carried = await database.restore(policy, file);
    const later = `${count(carried.optOuts, "opt-out")} and ${count(carried.takedowns, "takedown")}`;
    await result(carried, `Restored ${file}, and carried over ${later} that came after it.`);
  },
});
