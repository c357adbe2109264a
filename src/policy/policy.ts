import type { z } from "zod";
import { DAY, type Milliseconds } from "../core/time.ts";
import type { SCHEMA } from "./schema.ts";

export * from "./names.ts";

/**
 * The policy in force: the file's keys under the file's names, with the preset filled in, durations in milliseconds
 * and paths absolute. `schema.ts` says what each key means.
 */
export interface Policy extends z.output<typeof SCHEMA> {
  /** The file that it was read from. */
  file?: string;
}

/** Any of the keys, and any of the keys of each table. */
export type SomeKeys<Shape> = {
  [Key in keyof Shape]?: Shape[Key] extends string | readonly unknown[] ? Shape[Key] : Partial<Shape[Key]>;
};

/** A policy as the TOML file spells it. Whatever is left out comes from the preset. */
export type PolicyInput = SomeKeys<z.input<typeof SCHEMA>>;

export type Preset = Policy["preset"];
export type Rule = Policy["rules"][number];
export type FieldRule = Rule["fields"][string];
export type Webhook = Policy["webhooks"][number];

export function userAgent({ identity }: Pick<Policy, "identity">): string {
  const product = `${identity.name}/${identity.version}`;
  if (!identity.info_url) return product;
  return identity.agent_style === "compatible"
    ? `Mozilla/5.0 (compatible; ${product}; +${identity.info_url})`
    : `${product} (+${identity.info_url})`;
}

/** How long a record stays live after it was last confirmed. */
export function recordLifetime({ revisit }: Pick<Policy, "revisit">): Milliseconds {
  return revisit.max > 6 * DAY ? 2 * revisit.max : 7 * DAY;
}

/** The address at which outsiders reach `path` of the public pages. With no such address known, `path` itself. */
export function publicUrl({ serve, identity }: Policy, path: string): string {
  const base = serve.public_url ?? (identity.info_url && new URL(identity.info_url).origin);
  return (base ?? "").replace(/\/$/, "") + path;
}
