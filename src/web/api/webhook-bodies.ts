import { z } from "zod";
import type { EventType } from "../../policy/policy.ts";
import { TIME } from "../../operations/fields.ts";
import { RECORD_WITHDRAWN, RECORD_WRITTEN } from "../../operations/records/shapes.ts";

const site = z.string();

const EVENTS: Record<EventType, [when: string, data: z.ZodType]> = {
  "record.added": ["A record was added", RECORD_WRITTEN],
  "record.updated": ["A record changed", RECORD_WRITTEN],
  "record.withdrawn": ["A record was withdrawn", RECORD_WITHDRAWN],
  "suggestions.ready": [
    "A site has new suggestions to review",
    z.object({ site, suggestions: z.int().describe("All that await a decision."), new: z.int() }),
  ],
  "site.stopped": ["A site refused the bot", z.object({ site, reason: z.string(), until: TIME })],
  "site.warning": [
    "A site has a warning that it did not have before",
    z.object({ site, code: z.string().describe("A code of `quality`, or `crawl`."), detail: z.string() }),
  ],
  "opt-out.received": ["A host opted out", z.object({ host: z.string(), verified: z.boolean(), by: z.string() })],
  "takedown.received": [
    "Someone asked for a record to be removed or corrected",
    z.object({ reference: z.string(), kind: z.enum(["remove", "correct"]), replyDueAt: TIME }),
  ],
  "audit.breach": ["An audit found a breach", z.object({ promise: z.string(), site: site.optional(), at: TIME })],
};

export const WEBHOOK_BODIES: Record<string, z.ZodType> = Object.fromEntries(
  Object.entries(EVENTS).map(([type, [when, data]]) => [
    type,
    z.object({ type: z.literal(type), timestamp: TIME, data }).describe(when),
  ]),
);
