import { randomBytes } from "node:crypto";
import type { Command } from "commander";
import { listWebhooks, replayWebhook } from "../../operations/webhooks/status.ts";
import { addCommand, addGroup, type CommonOptions, wholeNumber } from "../command.ts";
import { withStore } from "../context.ts";
import { print, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  const example = "webhooks replay https://app.example/hooks --after 1200";
  const group = addGroup(program, "webhooks", { does: "look after the policy's webhooks", example });
  addCommand(group, "list", { does: "show how far each has got, and why any is failing", example: "webhooks list" })
    .action(list);
  addCommand(group, "replay [webhook]", { does: "send again all that follows a cursor of the change feed", example })
    .requiredOption("--after <cursor>", "the last change that the receiver has; 0 for all", wholeNumber(0))
    .action(replay);
  addCommand(group, "secret", { does: "print a new secret for signing deliveries", example: "webhooks secret" })
    .action(({ json }: CommonOptions) => {
      const secret = `whsec_${randomBytes(32).toString("base64")}`;
      return json ? printJson({ secret }) : print(secret);
    });
}

async function list(options: CommonOptions): Promise<void> {
  const webhooks = await withStore(options, listWebhooks);
  if (options.json) { for (const webhook of webhooks) await printJson(webhook); }
  else {
    await printTable(
      ["ID", "URL", "STATE", "CURSOR", "LAST DELIVERY", "WHY"],
      webhooks.map((
        { id, url, state, cursor, deliveredAt = "-", why = "" },
      ) => [id, url, state, `${cursor}`, deliveredAt, why]),
    );
  }
}

async function replay(webhook: string | undefined, options: CommonOptions & { after: number }): Promise<void> {
  const { after, json } = options;
  const status = await withStore(options, (store, policy) => replayWebhook(store, policy, { webhook, after }));
  await (json
    ? printJson(status)
    : print(`${status.url} will be sent all that follows cursor ${after}, while \`serve\` or a crawl runs.`));
}
