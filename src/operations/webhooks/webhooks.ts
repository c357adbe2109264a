import { randomBytes } from "node:crypto";
import * as z from "zod";
import { listedFrom, listOf, paging, text } from "../fields.ts";
import { command, operation } from "../operation.ts";
import * as status from "./status.ts";

export const listWebhooks = operation({
  summary: "The policy's webhooks: how far each has got, what is waiting, and why any is failing",
  route: "GET /webhooks",
  input: paging(z.int().min(0)),
  output: listOf(status.WEBHOOK_STATUS),
  run: async (query, { store, policy }) => listedFrom(await status.listWebhooks(store, policy), query),
  command: {
    usage: "webhooks list",
    group: "look after the policy's webhooks",
    columns: {
      ID: "id",
      URL: "url",
      STATE: "state",
      CURSOR: "cursor",
      WAITING: "waiting",
      OLDEST: "waitingSince",
      "LAST DELIVERY": "deliveredAt",
      WHY: ({ why }) => why ?? "",
    },
  },
});

export const replayWebhook = operation({
  summary: "Send again all that follows a cursor of the change feed",
  route: "POST /webhooks/{id}/replay",
  input: {
    id: text().optional().describe("The webhook's id or URL. It can be left out where the policy has only one."),
    after: z.int().min(0).describe("The cursor of the last change that the receiver has, or 0 for all."),
  },
  blames: "after",
  output: status.WEBHOOK_STATUS,
  run: ({ id, after }, { store, policy }) => status.replayWebhook(store, policy, { webhook: id, after }),
  command: {
    usage: "webhooks replay [id]",
    example: "webhooks replay https://app.example/hooks --after 0",
    print: ({ url, cursor }, { print }) =>
      print(`${url} will be sent all that follows cursor ${cursor}, while \`serve\` or a crawl runs.`),
  },
});

export const webhookSecret = command({
  summary: "Print a new secret for signing deliveries",
  usage: "webhooks secret",
  run(_, { result }) {
    const secret = `whsec_${randomBytes(32).toString("base64")}`;
    return result({ secret }, secret);
  },
});
