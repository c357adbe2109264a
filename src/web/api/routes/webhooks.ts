import { z } from "zod";
import { listWebhooks, replayWebhook } from "../../../operations/webhooks/status.ts";
import { EVENT_TYPES } from "../../../policy/policy.ts";
import { listedFrom, listOf, paging, text, TIME } from "../../../operations/fields.ts";
import { type Route, route } from "./route.ts";

const WEBHOOK = z.object({
  id: z.string(),
  url: z.string().describe("Without its query."),
  events: z.array(z.enum(EVENT_TYPES)),
  state: z.enum(["ok", "failing"]),
  cursor: z.int().describe("The last change that it is done with."),
  deliveredAt: TIME.optional(),
  failures: z.int(),
  failingSince: TIME.optional(),
  why: z.string().optional(),
  retryAt: TIME.optional(),
}).meta({ id: "Webhook" });

export const WEBHOOK_ROUTES: Route[] = [
  route({
    id: "listWebhooks",
    method: "GET",
    path: "/webhooks",
    summary: "The policy's webhooks, and how far each has got",
    query: paging(z.int().min(0)),
    answer: listOf(WEBHOOK),
    handle: async (query, { store, policy }) => listedFrom(await listWebhooks(store, policy), query),
  }),
  route({
    id: "replayWebhook",
    method: "POST",
    path: "/webhooks/{id}/replay",
    summary: "Send again all that follows a cursor of the change feed",
    params: { id: text(100) },
    body: { after: z.int().min(0) },
    blames: "after",
    answer: WEBHOOK,
    handle: ({ id, after }, { store, policy }) => replayWebhook(store, policy, { webhook: id, after }),
  }),
];
