// The operations on a whole database. They have no route, since they read and write this machine's files.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { FaultError, messageOf, UsageError } from "../../core/errors.ts";
import { count, formatSize } from "../../core/text.ts";
import { carrySpending } from "../../frontier/budget.ts";
import { keysPath } from "../../net/keys.ts";
import type { Policy } from "../../policy/policy.ts";
import { settleChanges } from "../../records/changes.ts";
import { openStore } from "../../records/record-store.ts";
import { type Carried, carryOver } from "../../registers/carry-over.ts";
import { copyCrawl } from "../../store/copy.ts";
import { InUseError, unlessDiskIsFull } from "../../store/engine.ts";
import { isPostgres } from "../../store/store.ts";
import { text } from "../fields.ts";
import { operation } from "../operation.ts";
import { backUp, putBack } from "./backup.ts";

const TARGET_VARIABLE = "HOUSEGUEST_COPY_TO";

/** Opening it would make an empty one. */
function checkExists({ database }: Policy, verb: string): void {
  if (isPostgres(database) || existsSync(database)) return;
  throw new UsageError(`There is no database at ${database} to ${verb}.`);
}

export const backup = operation({
  summary: "Write a consistent copy of the database to a new SQLite file, even during a crawl",
  input: { file: text() },
  output: z.object({ file: z.string(), bytes: z.int() }),
  async run({ file: typed }, { store, policy, note }) {
    if (isPostgres(typed) || /(^-?|[\\/])$/.test(typed)) {
      throw new UsageError("A backup is a file. Give it a name, such as backups/2026-12-01.db.");
    }
    const file = resolve(typed);
    // So that a reader who has seen no more than the backup holds can carry on after a restore.
    await settleChanges(store).catch(unlessDiskIsFull);
    await backUp(store, file).catch((error) => {
      // As a fault of its own, so that a full backup disk is not blamed on the database.
      throw error instanceof UsageError ? error : new FaultError(`Cannot back up to ${file}: ${messageOf(error)}`);
    });
    if (policy.promises.signed) note(`The policy and the signing key, ${keysPath(policy)}, are not in the backup.`);
    return { file, bytes: statSync(file).size };
  },
  command: {
    usage: "backup <file>",
    example: "backup backups/2026-12-01.db",
    run(input, terminal): Promise<void> {
      checkExists(terminal.policy, "back up");
      return terminal.show(backup, input);
    },
    print: ({ file, bytes }, { print }) => print(`Wrote ${file} (${formatSize(bytes)}).`),
  },
});

/**
 * Puts a backup in place of the policy's database, whose opt-outs, takedowns and review decisions are carried
 * over. Nothing else may have that database open, so it takes no store.
 */
export async function restore(policy: Policy, file: string): Promise<Carried> {
  const { database } = policy;
  return await putBack(resolve(file), database, async (replaced, restored) => {
    await carrySpending(replaced, restored, policy);
    return await carryOver(replaced, restored, policy);
  }).catch((error) => {
    if (error instanceof InUseError) {
      throw new FaultError(`${error.message} Stop every crawl and \`serve\` on it, then restore again.`);
    }
    if (!(error instanceof FaultError && error.message.includes("it is damaged"))) throw error;
    throw new FaultError(
      `${database} is too damaged for its opt-outs and takedowns to be read, so nothing was changed. Move it aside, ` +
        "with its -wal and -shm files, and restore again. Then enter those that came after the backup.",
    );
  });
}

export const copy = operation({
  summary: `Copy a SQLite crawl into an empty PostgreSQL database, given here or in ${TARGET_VARIABLE}`,
  input: { url: text() },
  output: z.object({ from: z.string(), to: z.string(), rows: z.record(z.string(), z.int()) }),
  async run({ url }, { store, policy }) {
    checkEngines(policy, url);
    await using target = await openStore(url);
    return { from: store.engine.label, to: target.engine.label, rows: await copyCrawl(store, target) };
  },
  command: {
    usage: "copy [url]",
    example: "copy postgres://houseguest@db.example/houseguest",
    run({ url: typed }, terminal): Promise<void> {
      const url = (typed ?? Deno.env.get(TARGET_VARIABLE) ?? "").trim();
      checkEngines(terminal.policy, url);
      checkExists(terminal.policy, "copy");
      return terminal.show(copy, { url });
    },
    print: ({ to, rows }, { print }) =>
      print(
        `Copied ${count(rows.sites, "site")}, ${count(rows.urls, "URL")}, ${count(rows.records, "record")} and ` +
          `${count(rows.requests, "logged request")} to ${to}.`,
        "Now set `database` or HOUSEGUEST_DATABASE to it. Two crawls on two copies would not share their gaps.",
      ),
  },
});

function checkEngines({ database }: Policy, target: string): void {
  if (!isPostgres(target)) {
    throw new UsageError(`Give the target as a postgres:// URL, on the command line or in ${TARGET_VARIABLE}.`);
  }
  if (!isPostgres(database)) return;
  throw new UsageError(
    "The source must be a SQLite file, but `database` or HOUSEGUEST_DATABASE already names PostgreSQL. " +
      "Change it only after the copy.",
  );
}
