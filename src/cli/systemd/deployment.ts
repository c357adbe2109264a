// Invariant: the services find their database as the operator's own commands do, through the same policy file.
// A system service's SQLite file moves to the state directory, and a link stays where the policy looks for it.
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../../core/errors.ts";
import { keysPath, readKeys } from "../../net/keys.ts";
import type { Policy } from "../../policy/policy.ts";
import { isDatabaseFile } from "../../policy/values.ts";
import { PERMISSIONS, RUN_BUNDLE } from "../permissions.ts";

const SECRET = /^HOUSEGUEST_(AI_KEY|CONSOLE_TOKEN|WEBHOOK_SECRET)$/;
const POSTGRES_SETTING = /^(HOUSEGUEST_DATABASE|PG[A-Z_]+)$/;

/** With this timer the crawl runs all the time. Any other sets the hours in which it does. */
export const ALL_DAY = "hourly";

export interface Choices {
  /** Starts the name of each unit and folder. */
  name: string;
  user?: boolean;
  for: string;
  onCalendar: string;
  port: number;
  consolePort: number;
}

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
