import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { generateKeys, keysPath } from "../../net/keys.ts";
import { command } from "../../operations/operation.ts";
import { loadPolicy } from "../../operations/policy.ts";
import type { Preset } from "../../policy/policy.ts";
import { PRESETS } from "../../policy/presets.ts";
import { policyTemplate } from "../../policy/template.ts";
import { DEFAULT_POLICY_FILE } from "../command.ts";

export const init = command({
  summary: "Write a commented policy file, and a key where the preset signs",
  usage: "init [urls...]",
  example:
    "init --preset parts --name ExampleBot --info-url https://example.com/bot --contact bot@example.com shop.example",
  flags: {
    urls: z.array(z.string()),
    preset: z.enum(Object.keys(PRESETS) as Preset[]).default("parts").describe("The kind of bot."),
    name: z.string().describe("The bot's name, as robots.txt will address it."),
    infoUrl: z.string().meta({ placeholder: "url" }).describe("Where its public page will be."),
    contact: z.string().meta({ placeholder: "email" }).describe("Where site owners can write."),
    operator: z.string().meta({ placeholder: "name" }).optional()
      .describe("The company or person who runs it, for the bot page."),
  },
  async run({ urls: seeds, ...identity }, { config: file = DEFAULT_POLICY_FILE, json, print, printJson }) {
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
  },
});
