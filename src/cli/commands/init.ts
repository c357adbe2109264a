import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { UsageError } from "../../core/errors.ts";
import { generateKeys, keysPath } from "../../net/keys.ts";
import { loadPolicy } from "../../operations/policy.ts";
import type { Preset } from "../../policy/policy.ts";
import { PRESETS } from "../../policy/presets.ts";
import { policyTemplate } from "../../policy/template.ts";
import { addCommand, type CommonOptions, DEFAULT_POLICY_FILE } from "../command.ts";
import { print, printJson } from "../output.ts";

interface Options extends CommonOptions {
  preset: Preset;
  name: string;
  infoUrl: string;
  contact: string;
  operator?: string;
}

export function register(program: Command): void {
  addCommand(program, "init [urls...]", {
    does: "write a commented policy file, and a key where the preset signs",
    example:
      "init --preset parts --name ExampleBot --info-url https://example.com/bot --contact bot@example.com shop.example",
  })
    .addOption(new Option("--preset <preset>", "the kind of bot").choices(Object.keys(PRESETS)).default("parts"))
    .requiredOption("--name <name>", "the bot's name, as robots.txt will address it")
    .requiredOption("--info-url <url>", "where its public page will be")
    .requiredOption("--contact <email>", "where site owners can write")
    .option("--operator <name>", "the company or person who runs it, for the bot page")
    .action(init);
}

async function init(
  seeds: string[],
  { config: file = DEFAULT_POLICY_FILE, json, ...identity }: Options,
): Promise<void> {
  const text = policyTemplate({ ...identity, seeds });
  if (existsSync(file)) throw new UsageError(`${file} already exists. Edit it, or name another file with --config.`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { flag: "wx" });
  const policy = loadPolicy(file);
  const keys = policy.promises.signed && !existsSync(keysPath(policy)) ? keysPath(policy) : undefined;
  if (keys) generateKeys(keys, Date.now());
  if (json) return await printJson({ policy: policy.file, keys });

  const config = file === DEFAULT_POLICY_FILE ? "" : ` --config ${file}`;
  await print(`Wrote ${file}.`);
  if (keys) await print(`Wrote a signing key to ${keys}. Keep it private, and out of version control.`);
  if (!identity.operator) await print("Set identity.operator in it, so that the bot page names who runs the bot.");
  if (policy.promises.consent) {
    await print(`Record each owner's agreement with \`houseguest consent add HOST${config}\`.`);
  }
  const crawl = seeds.length > 0 ? "crawl" : "crawl URL";
  await print(`Next: \`houseguest ${crawl}${config}\`. \`houseguest serve${config}\` serves the bot page.`);
}
