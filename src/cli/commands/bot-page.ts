import { writeFileSync } from "node:fs";
import * as z from "zod";
import { FaultError, messageOf } from "../../core/errors.ts";
import { command } from "../../operations/operation.ts";
import { staticBotPage } from "../../web/public/bot-page.ts";
import { PATH } from "../command.ts";

export const botPage = command({
  summary: "Write the bot page as one static file",
  usage: "bot-page",
  example: "bot-page --format markdown --out bot.md",
  flags: {
    format: z.enum(["html", "markdown"]).optional().describe("(default: markdown if --out ends in .md, else html)"),
    out: PATH.optional().describe("Write to this file, not to stdout."),
  },
  async run({ out, format }, { policy, json, printJson, write, note }) {
    format ??= /\.(md|markdown)$/i.test(out ?? "") ? "markdown" : "html";
    const page = await staticBotPage(policy, format);
    if (!policy.file) note("There is no policy file, so this page names no operator. `houseguest init` writes one.");
    if (out === undefined) return await (json ? printJson({ format, page }) : write(page));
    try {
      writeFileSync(out, page);
    } catch (error) {
      throw new FaultError(`Cannot write ${out}: ${messageOf(error)}`);
    }
    if (json) await printJson({ format, file: out });
    else note(`Wrote ${out}. Write it again whenever the policy changes.`);
  },
});
