// No check sends a request, or makes a database file that is not there yet.
import { existsSync, realpathSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { FaultError, messageOf, UsageError } from "../../core/errors.ts";
import { count, formatSize } from "../../core/text.ts";
import { formatDuration, isoTime, MINUTE, SECOND } from "../../core/time.ts";
import { keyInForce, keysPath, readKeys } from "../../net/keys.ts";
import { command, type Terminal } from "../../operations/operation.ts";
import { failingWebhooks } from "../../operations/webhooks/status.ts";
import { type Policy, userAgent } from "../../policy/policy.ts";
import { isDatabaseFile } from "../../policy/values.ts";
import { countSites, damageIn, tryWriting } from "../../store/checks.ts";
import { acceptClock, clockSetBack } from "../../store/clock-guard.ts";
import type { Store } from "../../store/store.ts";
import { signingKeysOf } from "../../web/webhooks.ts";
import { Exit, shellLine } from "../output.ts";

export const doctor = command({
  summary: "Check the policy, key, database, disk space and clock, and say what to fix",
  usage: "doctor",
  flags: {
    acceptClock: z.boolean().optional()
      .describe("Take the present time as right, after a clock that was ahead has been corrected."),
  },
  async run(flags, terminal) {
    const { json, print, printJson, list, note } = terminal;
    const policy = await Promise.try(() => terminal.policy).catch(async (error) => {
      if (json && error instanceof UsageError) await printJson({ check: "policy", ...problem(error.message) });
      throw error;
    });
    const inStore = storeOf(terminal);
    if (flags.acceptClock) {
      await inStore(acceptClock);
      note("Accepted the present time. Each robots.txt will be read again, and no site's wait is shortened.");
    }
    const checks: (Result & { check: string })[] = [];
    for (const [check, run] of Object.entries(CHECKS)) {
      if (check === "webhooks" && policy.webhooks.length === 0) continue;
      // One check's failure does not hide the others.
      checks.push({ check, ...await Promise.try(run, policy, inStore).catch((error) => problem(messageOf(error))) });
    }
    const problems = checks.filter(({ state }) => state === "problem").length;
    await list(checks, { CHECK: "check", STATE: "state", DETAIL: "detail" });
    if (!json) await print(problems > 0 ? `${count(problems, "problem")} to fix.` : "No problems.");
    if (problems > 0) throw new Exit(1);
  },
});

type InStore = <Value>(work: (store: Store) => Promise<Value>) => Promise<Value>;

function storeOf({ context }: Terminal): InStore {
  return async (work) => {
    const { store } = await context();
    return await work(store).catch((error) => Promise.reject(store.engine.faultOf(error) ?? error));
  };
}

interface Result {
  /** A problem stops a crawl or breaks a promise. A warning does neither yet. */
  state: "ok" | "warning" | "problem";
  /** What was found and, unless it is ok, what to do. */
  detail: string;
}

const FREE_BYTES = { least: 100e6, comfortable: 1e9 };
const MOST_SKEW = 5 * SECOND;

const ok = (detail: string): Result => ({ state: "ok", detail });
const warning = (detail: string): Result => ({ state: "warning", detail });
const problem = (detail: string): Result => ({ state: "problem", detail });

/** In the order of the report. */
const CHECKS: Record<string, (policy: Policy, inStore: InStore) => Result | Promise<Result>> = {
  policy: checkPolicy,
  identity: checkIdentity,
  key: checkKey,
  database: checkDatabase,
  disk: checkDisk,
  clock: checkClock,
  webhooks: checkWebhooks,
};

function checkPolicy(policy: Policy): Result {
  return policy.file
    ? ok(`${policy.file}: the ${policy.preset} preset, as ${userAgent(policy)}`)
    : warning("There is no policy file here, so sites cannot tell who to contact. Write one with `houseguest init`.");
}

function checkIdentity({ identity: { operator } }: Policy): Result {
  return operator
    ? ok(`The bot page says that ${operator} runs the bot.`)
    : warning("The bot page does not name who runs the bot. Set identity.operator to your company's name.");
}

function checkKey(policy: Policy): Result {
  if (!policy.promises.signed) return ok("None is needed, because this policy does not sign.");
  const path = keysPath(policy);
  const keys = readKeys(path);
  // systemd guards its credentials with an access list, which shows as a group's right to read.
  const isCredential = dirname(path) === Deno.env.get("CREDENTIALS_DIRECTORY");
  if (Deno.build.os !== "windows" && !isCredential && statSync(path).mode & 0o077) {
    return problem(`Other users have access to the private key. Run: ${shellLine("chmod", "600", path)}`);
  }
  return ok(`${path}: ${count(keys.length, "key")}, signing with ${keyInForce(keys, Date.now()).id}`);
}

async function checkWebhooks(policy: Policy, inStore: InStore): Promise<Result> {
  const failing = isStillToBeMade(policy.database) ? [] : await inStore((store) => failingWebhooks(store, policy));
  const trouble = failing.map(({ words }) => words).join(" ");
  if (failing.some(({ state }) => state !== "behind")) return problem(trouble);
  policy.webhooks.forEach(signingKeysOf);
  if (trouble) return warning(trouble);
  return ok(`${count(policy.webhooks.length, "webhook")}, with no delivery failing`);
}

async function checkDatabase({ database }: Policy, inStore: InStore): Promise<Result> {
  if (database === ":memory:") {
    return warning("It is in memory, so each run forgets the opt-outs, gaps and stops. Set `database` to a file.");
  }
  if (isStillToBeMade(database)) {
    const folder = nearestExisting(database);
    return isWritableFolder(folder)
      ? ok(`${database} will be made by the first crawl.`)
      : problem(`${database} cannot be made, because ${folder} is not a folder that you can write to.`);
  }
  return await inStore(async (store) => {
    const { label } = store.engine;
    const damage = await damageIn(store);
    if (damage) return problem(`${label} is damaged (${damage}). Restore a backup.`);
    await tryWriting(store);
    const sites = await countSites(store);
    return ok(`${label}: ${count(sites, "site")}, and it can be written to`);
  });
}

function checkDisk({ database }: Policy): Result {
  if (!isDatabaseFile(database)) return ok("Not checked, because the database is not a file on this machine.");
  const path = realpathSync(nearestExisting(database));
  const { bavail, bsize } = statfsSync(path);
  const free = bavail * bsize;
  const found = `${formatSize(free)} is free at ${path}`;
  if (free < FREE_BYTES.least) {
    return problem(`Only ${found}, and a crawl stops when it cannot write. Free some space.`);
  }
  return free < FREE_BYTES.comfortable ? warning(`Only ${found}. Free some space soon.`) : ok(found);
}

async function checkClock(policy: Policy, inStore: InStore): Promise<Result> {
  if (isStillToBeMade(policy.database)) return ok(`It says ${isoTime(Date.now())}.`);
  try {
    return await inStore(compareClocks);
  } catch (error) {
    if (error instanceof FaultError) return warning("Not checked, because the database cannot be used.");
    throw error;
  }
}

async function compareClocks(store: Store): Promise<Result> {
  const behind = await clockSetBack(store);
  if (behind !== undefined) {
    return problem(
      `It is ${formatDuration(behind)} behind a time that the database has seen, so nothing is fetched. Set it ` +
        "right. If it is right now and was wrong before, run `houseguest doctor --accept-clock`.",
    );
  }
  const [before, theirs, after] = [Date.now(), await store.now(), Date.now()];
  const skew = Math.max(before - theirs, theirs - after);
  if (skew <= MOST_SKEW) return ok(`It says ${isoTime(after)}, which agrees with the database.`);
  // Gaps go by the server's clock, but signatures go by this one and soon expire.
  return (skew > MINUTE ? problem : warning)(
    `It is ${formatDuration(skew)} away from the database server's. Turn on time synchronisation on both machines.`,
  );
}

function isStillToBeMade(database: string): boolean {
  return isDatabaseFile(database) && !existsSync(database);
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

function isWritableFolder(path: string): boolean {
  try {
    Deno.removeSync(Deno.makeTempFileSync({ dir: path }));
    return true;
  } catch {
    return false;
  }
}
