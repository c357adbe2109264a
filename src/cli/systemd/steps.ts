import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { shellLine } from "../output.ts";
import { ALL_DAY, type Deployment, isLinked } from "./deployment.ts";
import { ownFolders } from "./units.ts";

export interface Step {
  why: string;
  /** Lines for a shell. */
  commands: string[];
}

/** What the operator runs to put the unit `files` in place and start them. */
export function installSteps(deployment: Deployment, files: string[]): Step[] {
  const { name, system, unitFolder } = deployment;
  const systemctl = system ? ["sudo", "systemctl"] : ["systemctl", "--user"];
  const sudo = system ? ["sudo"] : [];
  const elsewhere = files.filter((file) => dirname(file) !== unitFolder);
  return [
    { why: "Make the services' account, and let it read the policy.", commands: makeAccount(deployment) },
    {
      why: "With no crawl or server running, move the database to the state directory. A link takes its place, so " +
        "your own commands and the services share its opt-outs.",
      commands: moveDatabase(deployment),
    },
    { why: "Hand this shell's secrets to the services, in a private file.", commands: keepSecrets(deployment, sudo) },
    {
      why: "Install the units and start them.",
      commands: [
        ...elsewhere.length > 0
          ? [shellLine(...sudo, "install", "-D", "-m", "644", "-t", unitFolder, ...elsewhere)]
          : [],
        shellLine(...systemctl, "daemon-reload"),
        shellLine(
          ...systemctl,
          "enable",
          "--now",
          `${name}-crawl.timer`,
          `${name}-audit.timer`,
          `${name}-serve.service`,
          ...deployment.onCalendar === ALL_DAY ? [`${name}-crawl.service`] : [],
        ),
      ],
    },
    { why: "Keep them running when you log out.", commands: system ? [] : ["loginctl enable-linger"] },
  ].filter(({ commands }) => commands.length > 0);
}

function makeAccount(deployment: Deployment): string[] {
  const { system, policyFile } = deployment;
  if (!system?.isNewAccount) return [];
  const { account, stateFolder } = system;
  const add = ["useradd", "--system", "--user-group", "--home-dir", stateFolder, "--shell", "/usr/sbin/nologin"];
  const closed = [...ownFolders(deployment), policyFile].filter((path) => existsSync(path) && !isPublic(path));
  return [
    `id ${account} >/dev/null 2>&1 || ${shellLine("sudo", ...add, account)}`,
    ...closed.length > 0
      ? [shellLine("sudo", "chgrp", account, ...closed), shellLine("sudo", "chmod", "g+rX", ...closed)]
      : [],
  ];
}

function isPublic(path: string): boolean {
  return (statSync(path).mode & 0o004) !== 0;
}

function moveDatabase({ database, system }: Deployment): string[] {
  if (!database || !system?.linkTarget || isLinked(database, system.linkTarget)) return [];
  const { account, stateFolder, linkTarget } = system;
  const [from, to] = [shellLine(database), shellLine(linkTarget)];
  return [
    shellLine("sudo", "install", "-d", "-m", "700", "-o", account, stateFolder),
    // After a crash, the log holds the latest commits.
    `sudo test -e ${to} || for end in -wal ''; do [ ! -f ${from}$end ] || sudo mv ${from}$end ${to}$end; done`,
    // If the database could not be moved, this fails, and so do the services.
    `${shellLine("mkdir", "-p", dirname(database))} && ln -s ${to} ${from} && sudo touch ${to}`,
    shellLine("sudo", "chown", "-R", account, stateFolder),
  ];
}

function keepSecrets({ secrets, secretsFile }: Deployment, sudo: string[]): string[] {
  if (secrets.length === 0) return [];
  // Between double quotes, systemd reads every character as itself but for these four.
  const lines = `printf '%s\\n' ${secrets.map((name) => `"${name}=$${name}"`).join(" ")}`;
  const quoted = String.raw`sed 's/["$\`]/\\&/g; s/=/="/; s/$/"/'`;
  return [`${lines} | ${quoted} | ${shellLine(...sudo, "install", "-D", "-m", "600", "/dev/stdin", secretsFile)}`];
}
