// Takes a site's feed from the holder of its token. Nothing of the body is read until the token has been checked.
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as z from "zod";
import { parseHost, siteOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { readFlag } from "../../extract/fields.ts";
import {
  FEED_LIMITS,
  FeedForbidden,
  FeedOvertaken,
  FeedTooLarge,
  tooLarge,
  TooManyWithdrawals,
} from "../../parse/feeds/feed.ts";
import { branchList, type ListedAdvert } from "../../records/feeds/fed-records.ts";
import { type FeedReport, summaryOf } from "../../records/feeds/report.ts";
import { allows, feedScope, tokenHolder } from "../../registers/tokens.ts";
import type { WebDeps } from "../deps.ts";
import { problemOf } from "../forms.ts";
import { bearerOf, type Rate, rateLimit, sizeLimit } from "../guards.ts";
import { feedKinds } from "./feed-section.ts";
import { PATHS } from "./frame.ts";

/** An agent's software sends a whole branch as a burst of messages. */
const FEED_REQUESTS: Rate = { burst: 5000, every: 20 };
/** Each upload holds a file on disk while it lasts. */
const UPLOADS_PER_SITE = 16;
const LIST_CALL = z.object({
  branch: z.object({
    branch_id: z.union([z.int(), z.string().regex(/^[\w -]{1,80}$/)]),
    channel: z.literal([1, 2]).nullish(),
  }),
});

export function feedRoutes(deps: WebDeps): Hono {
  const { store, policy } = deps;
  const uploads = new Map<string, number>();

  async function take(c: Context, host: string, message: { id?: string; is?: boolean }): Promise<FeedReport> {
    const site = siteOf(host);
    const { importStream } = await import("../../operations/feeds/import.ts");
    if ((uploads.get(site) ?? 0) >= UPLOADS_PER_SITE) {
      c.header("retry-after", "10");
      throw new HTTPException(429, { message: `${site} is sending too many feeds at once. Try again shortly.` });
    }
    uploads.set(site, (uploads.get(site) ?? 0) + 1);
    try {
      return await importStream(store, policy, c.req.raw.body?.values({ preventCancel: true }) ?? [], {
        site: host,
        maxBytes: FEED_LIMITS.uploadBytes,
        encoding: c.req.query("encoding") ?? /;\s*charset="?([\w.:-]+)/i.exec(c.req.header("content-type") ?? "")?.[1],
        sheet: c.req.query("sheet"),
        link: c.req.query("link"),
        force: isOn(c, "force"),
        dryRun: isOn(c, "dry_run"),
        onLastRow: (format, { row, id }) => Object.assign(message, { id, is: format === "rightmove" && row === 1 }),
      });
    } finally {
      uploads.set(site, uploads.get(site)! - 1);
    }
  }

  async function answer(c: Context, call?: string): Promise<Response> {
    const receivedAt = store.clock.now();
    // One Rightmove message is answered in Rightmove's shape. Until the body has been read, its type must tell.
    const message: { id?: string; is?: boolean } = { is: /json/i.test(c.req.header("content-type") ?? "") };
    const inShape = (outcome: FeedReport | { status: number; message: string }): ReturnType<typeof messageAnswer> =>
      messageAnswer(outcome, { agentRef: message.id, receivedAt, now: store.clock.now() });
    try {
      const host = await checkRequest(c, deps);
      if (call === "getbranchpropertylist") {
        const { branch } = LIST_CALL.safeParse(await c.req.json().catch(() => {})).data ?? {};
        if (!branch) {
          throw new HTTPException(400, { message: "Send JSON with branch.branch_id, and a channel of 1 or 2." });
        }
        const adverts = await branchList(store, siteOf(host), String(branch.branch_id), branch.channel);
        return c.json(listAnswer(branch, adverts, { receivedAt, now: store.clock.now() }));
      }
      const report = await take(c, host, message);
      for (const note of report.rejected) note.reason = asParameters(note.reason);
      return call || message.is ? c.json(inShape(report), report.rejected.length > 0 ? 400 : 200) : c.json(report);
    } catch (error) {
      const problem = problemOf(error, deps);
      const refusal = { status: statusOf(error) ?? problem.status, message: asParameters(problem.message) };
      return c.json(call || message.is ? inShape(refusal) : { error: refusal.message }, refusal.status);
    }
  }

  const limit = rateLimit(deps, FEED_REQUESTS);
  const app = new Hono().post(`${PATHS.feeds}/:site`, limit, (c) => answer(c));
  for (const base of ["/v1/property", `${PATHS.feeds}/:site/v1/property`]) {
    for (const call of ["sendpropertydetails", "removeproperty"]) {
      app.post(`${base}/${call}`, limit, (c) => answer(c, call));
    }
    app.post(`${base}/getbranchpropertylist`, limit, sizeLimit(), (c) => answer(c, "getbranchpropertylist"));
  }
  for (const { path, sample } of feedKinds(policy)) {
    app.get(path, limit, (c) => c.body(sample, 200, { "content-type": "text/csv; charset=utf-8" }));
  }
  return app;
}

/** Gives the host that the address names, or else the token's site. */
async function checkRequest(c: Context, { store }: WebDeps): Promise<string> {
  const token = bearerOf(c);
  const holder = token && await tokenHolder(store, token);
  if (!holder) {
    c.header("www-authenticate", "Bearer");
    throw new HTTPException(401, { message: "Send your site's feed token, as Authorization: Bearer TOKEN." });
  }
  const host = parseHost(c.req.param("site") ?? /^feed:(.*)/.exec(holder.scope)?.[1] ?? "");
  if (!host || !allows(holder, feedScope(host))) {
    throw new HTTPException(403, { message: "That token is not for this site's feed." });
  }
  if (Number(c.req.header("content-length")) > FEED_LIMITS.uploadBytes) throw tooLarge(FEED_LIMITS.uploadBytes);
  if (/^multipart\//i.test(c.req.header("content-type") ?? "")) {
    throw new HTTPException(415, { message: "Send the file itself as the body, as curl's --data-binary does." });
  }
  return host;
}

function isOn(c: Context, name: string): boolean {
  const value = c.req.query(name);
  const flag = value === "" || (value !== undefined && readFlag(value));
  if (flag === undefined) throw new HTTPException(400, { message: `${name} must be true or false.` });
  return flag;
}

function statusOf(error: unknown): ContentfulStatusCode | undefined {
  if (error instanceof FeedTooLarge) return 413;
  if (error instanceof FeedForbidden) return 403;
  return error instanceof TooManyWithdrawals || error instanceof FeedOvertaken ? 409 : undefined;
}

/** The messages name the command's options, which a sender gives in the address. */
function asParameters(message: string): string {
  return message.replace(/--encoding (?=\S*-)/g, "?encoding=").replace("--force", "?force=true")
    .replace("--sheet ", "?sheet=");
}

// The answers to Rightmove's calls, in the shapes of its schemas. Those for a send and for a removal are the same.

type Times = { receivedAt: number; now: number };

function listAnswer(branch: unknown, adverts: ListedAdvert[], times: Times): Record<string, unknown> {
  const property = adverts.map(({ id, channel, seenAt }) => (
    { agent_ref: id, rightmove_id: null, update_date: timestamp(seenAt), channel }
  ));
  return { ...envelope("The branch's adverts.", true, times), branch, property, errors: null, warnings: null };
}

function envelope(message: string, success: boolean, { receivedAt, now }: Times): Record<string, unknown> {
  const times = { request_timestamp: timestamp(receivedAt), response_timestamp: timestamp(now) };
  return { request_id: crypto.randomUUID(), message, success, ...times };
}

function messageAnswer(
  outcome: FeedReport | { status: number; message: string },
  { agentRef, ...times }: { agentRef?: string } & Times,
): Record<string, unknown> {
  const report = "rejected" in outcome ? outcome : undefined;
  const errors = "rejected" in outcome
    ? outcome.rejected.map(({ reason }) => ({ error_code: "REJECTED", error_description: reason }))
    : [{ error_code: `HTTP_${outcome.status}`, error_description: outcome.message }];
  const changes = { CREATE: report?.added, UPDATE: report?.updated || report?.unchanged, DELETE: report?.withdrawn };
  const change = Object.entries(changes).find(([, amount]) => amount)?.[0] ?? null;
  const warnings = (report?.warnings ?? []).map(({ reason }) => ({
    warning_code: "LEFT_OUT",
    warning_description: reason,
  }));
  if (errors.length === 0 && !change) {
    warnings.push({ warning_code: "NOT_SHOWN", warning_description: "That branch was not showing this advert." });
  }
  return {
    ...envelope(errors[0]?.error_description ?? `${summaryOf(report!)}.`, errors.length === 0, times),
    property: { agent_ref: agentRef ?? null, rightmove_id: null, rightmove_url: null, change_type: change },
    errors: errors.length > 0 ? errors : null,
    warnings: warnings.length > 0 ? warnings : null,
  };
}

/** `dd-MM-yyyy HH:mm:ss`, in UTC. */
function timestamp(at: number): string {
  return isoTime(at).replace(/^(\d+)-(\d+)-(\d+)T([\d:]+).*/, "$3-$2-$1 $4");
}
