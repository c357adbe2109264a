// Invariant: a backup is the whole crawl as it was at one moment, in a SQLite file, or it is not there at all.
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { backup, DatabaseSync } from "node:sqlite";
import { pipeline } from "node:stream/promises";
import { systemClock } from "../../core/clock.ts";
import { messageOf, UsageError } from "../../core/errors.ts";
import { openStore } from "../../records/record-store.ts";
import { damageIn } from "../../store/checks.ts";
import { copyToSqlite, replaceRows } from "../../store/copy.ts";
import { checkFormat, NewerFormatError } from "../../store/migrations/migrate.ts";
import type { Db } from "../../store/schema.ts";
import { openSqlite } from "../../store/sqlite.ts";
import { isPostgres, Store } from "../../store/store.ts";

/** A draft, with its lock and whatever SQLite keeps beside it. */
const DRAFT = /^(.+\.[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.partial)(-lock|-journal|-wal|-shm)?$/;

/** Writes a new file that only its owner can read. A crawl can carry on meanwhile. */
export async function backUp(store: Store, file: string): Promise<void> {
  // SQLite would replay a stray log into the backup.
  const taken = [file, `${file}-wal`].find((path) => existsSync(path));
  if (taken) throw new UsageError(`${taken} already exists, and is left as it is. Give the backup a new name.`);
  using draft = new Draft(file);
  await (store.engine.name === "sqlite" ? copyPages(store.engine.label, draft.path) : copyRows(store.db, draft.path));
  using written = Deno.openSync(draft.path, { write: true });
  written.syncSync();
  // A rename replaces whatever has the name, so the name is claimed first.
  writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  renameSync(draft.path, file);
}

/**
 * Replaces a database with a backup, all at once or not at all. `amend` first changes a copy of the backup, while
 * nothing else can write to the database. The backup itself is only read.
 */
export async function putBack<Result>(
  file: string,
  database: string,
  amend: (replaced: Db, restored: Store) => Promise<Result>,
): Promise<Result> {
  using draft = new Draft(isPostgres(database) ? join(tmpdir(), "houseguest") : database);
  let result!: Result;
  {
    await using restored = await openCopy(file, draft.path);
    await using replaced = await openStore(database);
    const { engine } = replaced;
    await engine.transaction(async (db) => {
      const amended = async (): Promise<Result> => result = await amend(db, restored);
      await (engine.name === "sqlite" ? amended() : replaceRows(restored.db, db, amended));
    }, { alone: true, synced: true }).catch((error) => Promise.reject(engine.faultOf(error) ?? error));
  }
  // Into the file that is there, which keeps its owner, and any link to it.
  if (!isPostgres(database)) await copyPages(draft.path, database);
  return result;
}

async function openCopy(file: string, copy: string): Promise<Store> {
  const refuse = (why: string): never => {
    throw new UsageError(`${file} cannot be restored, and nothing was changed: ${why}`);
  };
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) refuse("there is no such file.");
  // A database that was copied by hand may have its last commits in its log.
  for (const ending of ["", "-wal"].filter((ending) => existsSync(file + ending))) {
    await pipeline(createReadStream(file + ending), createWriteStream(copy + ending, { mode: 0o600 }));
  }
  try {
    await using found = new Store(openSqlite(copy, systemClock), systemClock);
    if (await damageIn(found) || !await found.engine.hasTable(found.db, "meta")) throw new Error("It is no backup.");
    await checkFormat(found);
  } catch (error) {
    const isNewer = error instanceof NewerFormatError;
    refuse(isNewer ? "a newer Houseguest wrote it." : "it is damaged, or is not a Houseguest backup.");
  }
  return await openStore(copy);
}

/** A private file beside another, which is gone when its work is done. */
class Draft implements Disposable {
  readonly path: string;
  readonly #lock?: Disposable;

  constructor(beside: string) {
    mkdirSync(dirname(beside), { recursive: true });
    removeAbandonedDrafts(dirname(beside));
    this.path = `${beside}.${crypto.randomUUID()}.partial`;
    this.#lock = tryLock(this.path);
    writeFileSync(this.path, "", { flag: "wx", mode: 0o600 });
  }

  [Symbol.dispose](): void {
    for (const ending of ["", "-wal", "-shm"]) rmSync(this.path + ending, { force: true });
    this.#lock?.[Symbol.dispose]();
  }
}

/** The system frees a lock however its process ends, so a draft that can be locked is nobody's. */
function tryLock(draft: string): Disposable | undefined {
  const lock = Deno.openSync(`${draft}-lock`, { create: true, write: true, mode: 0o600 });
  if (!lock.tryLockSync(true)) return void lock.close();
  return {
    [Symbol.dispose](): void {
      lock.close();
      rmSync(`${draft}-lock`, { force: true });
    },
  };
}

/** A killed backup leaves its draft, which holds data that may have been erased since. */
function removeAbandonedDrafts(folder: string): void {
  for (const name of readdirSync(folder)) {
    const draft = DRAFT.exec(name)?.[1];
    try {
      using lock = draft === undefined ? undefined : tryLock(join(folder, draft));
      if (lock) rmSync(join(folder, name), { force: true });
    } catch (error) {
      // In a shared folder it may be another user's.
      if (!/permission denied|not permitted/i.test(messageOf(error))) throw error;
    }
  }
}

async function copyPages(from: string, to: string): Promise<void> {
  using source = new DatabaseSync(from, { readOnly: true });
  // All in one step: between steps, each of a crawl's commits would start the copy again.
  await backup(source, to, { rate: 2 ** 31 - 1 });
}

async function copyRows(postgres: Db, file: string): Promise<void> {
  await using target = await openStore(file);
  await copyToSqlite(postgres, target);
}
