import { writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { FaultError, messageOf } from "../../core/errors.ts";
import { staticBotPage } from "../../web/public/bot-page.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { policyFor } from "../context.ts";
import { log, printJson, write } from "../output.ts";

interface BotPageOptions extends CommonOptions {
  format?: "html" | "markdown";
  out?: string;
}

export function register(program: Command): void {
  addCommand(program, "bot-page", {
    does: "write the bot page as one static file",
    example: "bot-page --format markdown --out bot.md",
  })
    .addOption(
      new Option("--format <format>", "(default: markdown if --out ends in .md, else html)")
        .choices(["html", "markdown"]),
    )
    .option("--out <file>", "write to this file, not to stdout")
    .action(writePage);
}

async function writePage(options: BotPageOptions): Promise<void> {
  const { out, json, format = /\.(md|markdown)$/i.test(out ?? "") ? "markdown" : "html" } = options;
  const policy = policyFor(options);
  const page = await staticBotPage(policy, format);
  if (!policy.file) log("There is no policy file, so this page names no operator. `houseguest init` writes one.");
  if (out === undefined) return await (json ? printJson({ format, page }) : write(page));
  try {
    writeFileSync(out, page);
  } catch (error) {
    throw new FaultError(`Cannot write ${out}: ${messageOf(error)}`);
  }
  if (json) await printJson({ format, file: out });
  else log(`Wrote ${out}. Write it again whenever the policy changes.`);
}
