// Invariant: the services find their database as the operator's own commands do, through the same policy file.
// A system service's SQLite file moves to the state directory, and a link stays where the policy looks for it.
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { parseDuration } from "../../core/time.ts";
import { keysPath, readKeys } from "../../net/keys.ts";
import type { Policy } from "../../policy/policy.ts";
import { isDatabaseFile } from "../../policy/values.ts";
import { PERMISSIONS, RUN_BUNDLE } from "../permissions.ts";

const SECRET = /^HOUSEGUEST_(AI_KEY|CONSOLE_TOKEN|WEBHOOK_SECRET)$/;
const POSTGRES_SETTING = /^(HOUSEGUEST_DATABASE|PG[A-Z_]+)$/;

/** With this timer the crawl runs all the time. Any other sets the hours in which it does. */
export const ALL_DAY = "hourly";

const NO_PORT = "Give a port from 1024 to 65535. For 80 and 443, put a reverse proxy in front";
const PORT = z.int(NO_PORT).min(1024, NO_PORT).max(65535, NO_PORT);

export const CHOICES = {
  user: z.boolean().optional().describe("Units for your own account, which need no root but have less of a sandbox."),
  name: z.string().regex(
    /^[a-z][a-z0-9-]{0,30}$/,
    "Use up to 31 small letters, digits and hyphens, starting with a letter",
  )
    .default("houseguest").describe("The start of each unit's name, for a second bot on one machine."),
  onCalendar: z.string()
    .regex(/^[\w*][\w*:,./~+ -]*$/, 'Give a time such as daily or "*-*-* 02:00". `systemd-analyze calendar` checks one')
    .trim().meta({ placeholder: "when" }).default(ALL_DAY).describe(
      "Crawl only from these times, as systemd.time(7) writes them.",
    ),
  for: z.string().refine(parseDuration, "Give a length of time with its unit, such as 55m or 6h")
    .overwrite((typed) => typed.replace(/\s/g, "")).meta({ placeholder: "time" }).default("55m")
    .describe("How long each run of the crawl lasts."),
  port: PORT.default(8080).describe("The port of the public pages."),
  consolePort: PORT.default(8081).describe("The port of the console."),
};

type Choices = z.output<z.ZodObject<typeof CHOICES>>;

export interface Deployment extends Choices {
  installation: Installation;
  policyFile: string;
  keyFile?: string;
  /** The SQLite file, as the operator's commands name it. */
  database?: string;
  /** Whether HOUSEGUEST_DATABASE, and not the policy, gave that name. */
  isOverridden: boolean;
  /** The variables now set that the services need and a unit file must not show. */
  secrets: string[];
  secretsFile: string;
  unitFolder: string;
  /** For system services. */
  system?: {
    account: string;
    isNewAccount: boolean;
    stateFolder: string;
    /** The file that `database` is to be a link to. */
    linkTarget?: string;
  };
}

export function planDeployment(policy: Policy, choices: Choices): Deployment {
  const { file: policyFile, database } = policy;
  if (!policyFile) throw new UsageError("The services need a policy file. Write one with `houseguest init`.");
  if (database === ":memory:") {
    throw new UsageError("The services cannot share a database that is in memory. Set `database` to a file.");
  }
  const keyFile = resolve(keysPath(policy));
  if (policy.promises.signed) readKeys(keyFile);
  const file = isDatabaseFile(database) ? database : undefined;
  const settings = choices.user ? Deno.env.get("XDG_CONFIG_HOME") || join(homedir(), ".config") : "/etc";
  const isSecret = (name: string): boolean => SECRET.test(name) || (!file && POSTGRES_SETTING.test(name));
  return {
    ...choices,
    installation: thisInstallation(),
    policyFile,
    keyFile: existsSync(keyFile) ? keyFile : undefined,
    database: file,
    isOverridden: !!file && !!Deno.env.get("HOUSEGUEST_DATABASE"),
    secrets: Object.keys(Deno.env.toObject()).filter((name) => isSecret(name) && Deno.env.get(name)).sort(),
    secretsFile: join(settings, `${choices.name}.env`),
    unitFolder: join(settings, "systemd", choices.user ? "user" : "system"),
    system: choices.user ? undefined : planSystem(choices.name, policyFile, file),
  };
}

/** The services run as the policy's owner, who can then use their database. For root, they get an account. */
function planSystem(name: string, policyFile: string, database?: string): Deployment["system"] {
  const { uid } = statSync(policyFile);
  const stateFolder = `/var/lib/${name}`;
  const isInPlace = database?.startsWith(`${stateFolder}/`);
  const linkTarget = database && !isInPlace ? join(stateFolder, "houseguest.db") : undefined;
  if (uid !== 0 && (statSync(stateFolder, { throwIfNoEntry: false })?.uid ?? uid) !== uid) {
    throw new UsageError(
      `${stateFolder} belongs to another account than the policy does. Give this bot its own --name.`,
    );
  }
  if (database && linkTarget) checkMove(database, linkTarget);
  return { account: uid === 0 ? name : accountName(uid), isNewAccount: uid === 0, stateFolder, linkTarget };
}

function checkMove(database: string, target: string): void {
  if (isLinked(database, target)) return;
  if (existsSync(target)) {
    throw new UsageError(
      `${target} already holds a crawl, but this policy uses ${database}. Two databases would not share their ` +
        "opt-outs. Set `database` to the first or, if this is another bot, give it a --name of its own.",
    );
  }
  if (lstatSync(database, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new UsageError(
      `${database} is a link, so it cannot be moved to ${target}. Set \`database\` to the real file.`,
    );
  }
}

export function isLinked(database: string, target: string): boolean {
  return existsSync(database) && existsSync(target) && realpathSync(database) === realpathSync(target);
}

/** `User=` also takes a number, for an account that a directory service holds. */
function accountName(uid: number): string {
  const accounts = readFileSync("/etc/passwd", "utf8").split("\n").map((line) => line.split(":"));
  return accounts.find(([, , id]) => id === String(uid))?.[0] ?? String(uid);
}

/** How to start this very program again, with no shell, PATH or Node.js. */
interface Installation {
  command: string[];
  /** All that it reads in order to start. */
  paths: string[];
  /** Deno's cache, where a checkout's packages are. */
  packages?: string;
}

function thisInstallation(): Installation {
  const program = Deno.execPath();
  if (Deno.build.standalone) return { command: [program], paths: [program] };
  const main = fileURLToPath(Deno.mainModule);
  if (main.endsWith(".js")) {
    return { command: [program, ...RUN_BUNDLE, main], paths: [program, dirname(dirname(main))] };
  }

  const checkout = resolve(main, "../../..");
  const packages = resolve(
    Deno.env.get("DENO_DIR") || join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "deno"),
  );
  const config = ["--config", join(checkout, "deno.json"), "--cached-only"];
  return {
    command: [program, "run", ...config, "--no-prompt", ...PERMISSIONS, main],
    paths: [program, checkout, packages],
    packages,
  };
}
