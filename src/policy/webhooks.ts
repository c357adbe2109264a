/** `[[webhooks]]`: where the operator's app is told of what happens. */
import { Buffer } from "node:buffer";
import { EVENT_TYPES } from "./names.ts";
import { closedTable, tablesOf } from "./rules.ts";
import { listOf, oneOf, secret } from "./values.ts";

const LEAST_SECRET_BYTES = 16;

export const webhookSecret = secret(
  `"whsec_" and ${LEAST_SECRET_BYTES} or more random bytes in base64, as \`houseguest webhooks secret\` prints`,
  (text) => /^whsec_[A-Za-z\d+/]+={0,2}$/.test(text) && keyOf(text).length >= LEAST_SECRET_BYTES ? text : undefined,
);

export function keyOf(secret: string): Uint8Array {
  return Buffer.from(secret.slice("whsec_".length), "base64");
}

// A receiver's address may hold a secret of its own, so a refusal does not repeat it.
const receiver = secret('an address such as "https://app.example/hooks", with no user name or password', (text) => {
  const url = /^https?:\/\/\S+$/i.test(text) ? URL.parse(text) : null;
  return url && !url.username && !url.password ? url.href : undefined;
});

export const WEBHOOK = closedTable({
  url: receiver.describe("The receiver. Redirects are not followed."),
  secret: webhookSecret.optional().describe(
    "Signs each delivery. Left out, it comes from the environment variable `HOUSEGUEST_WEBHOOK_SECRET`.",
  ),
  events: listOf(oneOf(EVENT_TYPES)).refine((types) => types.length > 0, "must name an event. Leave it out for all")
    .default([...EVENT_TYPES]).describe("The types of event to send. Left out, all of them."),
}, "a table with a url");

export const webhooks = tablesOf(WEBHOOK, "webhooks").refine(
  (list) => new Set(list.map(({ url }) => url)).size === list.length,
  "name one url twice. List all its events in one table",
);
