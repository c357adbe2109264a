/** `[[webhooks]]`: where the operator's app is told of what happens. */
import { Buffer } from "node:buffer";
import { EVENT_TYPES } from "./names.ts";
import { closedTable, tablesOf } from "./rules.ts";
import { listOf, oneOf, secret } from "./values.ts";

const LEAST_SECRET_BYTES = 24;

export const webhookSecret = secret(
  `"whsec_" and ${LEAST_SECRET_BYTES} or more random bytes in base64, as \`houseguest webhooks secret\` prints, or ` +
    "two such secrets with a space between them",
  (text) =>
    /^(whsec_[A-Za-z\d+/]+={0,2}([\s,]+|$)){1,2}$/.test(text) &&
      keysOf(text).every((key) => key.length >= LEAST_SECRET_BYTES)
      ? text
      : undefined,
);

export function keysOf(secrets: string): Uint8Array[] {
  return secrets.match(/(?<=whsec_)[^\s,]+/g)!.map((key) => Buffer.from(key, "base64"));
}

// A receiver's address may hold a secret of its own, so a refusal does not repeat it.
const receiver = secret('an address such as "https://app.example/hooks", with no user name or password', (text) => {
  const url = /^https?:\/\/\S+$/i.test(text) ? URL.parse(text) : null;
  return url && !url.username && !url.password ? url.href : undefined;
});

export const WEBHOOK = closedTable({
  url: receiver.describe("The receiver. Redirects are not followed."),
  secret: webhookSecret.optional().describe(
    "Signs each delivery. Give two while you rotate. Left out, it comes from the environment variable `HOUSEGUEST_WEBHOOK_SECRET`.",
  ),
  events: listOf(oneOf(EVENT_TYPES)).refine((types) => types.length > 0, "must name an event. Leave it out for all")
    .default([...EVENT_TYPES]).describe("The types of event to send. Left out, all of them."),
}, "a table with a url");

export const webhooks = tablesOf(WEBHOOK, "webhooks").refine(
  (list) => new Set(list.map(({ url }) => url)).size === list.length,
  "name one url twice. List all its events in one table",
);
