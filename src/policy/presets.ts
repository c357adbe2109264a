import { OPTIONAL_PROMISES, type OptionalPromise, type PromiseSwitches } from "../core/promises.ts";
import { DAY, MINUTE, SECOND } from "../core/time.ts";
import { VERSION } from "../core/version.ts";
import type { Policy, Preset } from "./policy.ts";

function switchedOn(...names: OptionalPromise[]): PromiseSwitches {
  return Object.fromEntries(OPTIONAL_PROMISES.map((name) => [name, names.includes(name)])) as PromiseSwitches;
}

const parts: Policy = {
  preset: "parts",
  seeds: [],
  database: "houseguest.db",
  collect: ["product"],
  identity: { name: "Houseguest", version: VERSION, agent_style: "compatible" },
  promises: switchedOn("signed"),
  pace: {
    min_gap: 2 * SECOND,
    max_gap: 2 * SECOND,
    stop_for: 30 * DAY,
    refusal: "confirmed",
    sites_at_once: 64,
    per_address: 16,
  },
  scope: {
    hosts: [],
    max_depth: 10,
    max_urls: 1_000_000,
    include: [],
    exclude: [],
    sitemaps: true,
    google_domains: [],
  },
  revisit: { min: DAY, max: 6 * DAY, on_request: 5 * MINUTE },
  budget: { requests: 100, discovery: 60, competitors: false, competitor_pages: 5 },
  network: {
    allow_private: [],
    resolve: {},
    dns_servers: [],
    public_addresses: [],
    timeout: 30 * SECOND,
    lease: 20 * SECOND,
  },
  signing: { keys: "houseguest.keys.json", agent_format: "string" },
  keep: { requests: 90 * DAY, copies: 0 },
  takedown: { reply_days: 2, act_days: 5, holidays: [], time_zone: "Europe/London" },
  serve: { host: "127.0.0.1", console_host: "127.0.0.1", trusted_proxies: ["127.0.0.1/32", "::1/128"] },
  ai: { timeout: 20 * SECOND },
  matching: { brands: {} },
  rules: [],
  webhooks: [],
};

const business: Policy = {
  ...parts,
  preset: "business",
  collect: ["business"],
  identity: { ...parts.identity, agent_style: "plain" },
  promises: switchedOn("consent", "budget", "never-google", "structured-only", "owner-confirms"),
  pace: { ...parts.pace, refusal: "any", max_gap: 5 * SECOND },
  revisit: { ...parts.revisit, min: 14 * DAY, max: 28 * DAY },
};

const property: Policy = {
  ...parts,
  preset: "property",
  collect: ["property"],
  identity: { ...parts.identity, agent_style: "plain" },
  promises: switchedOn(
    "facts-only",
    "no-photos",
    "address-precision",
    "branch-contacts",
    "short-copies",
    "takedown",
    "traceable",
  ),
  pace: { ...parts.pace, refusal: "any", min_gap: 5 * SECOND, max_gap: 5 * SECOND },
  keep: { ...parts.keep, copies: 3 * DAY },
};

export const PRESETS: Readonly<Record<Preset, Policy>> = { parts, business, property };
