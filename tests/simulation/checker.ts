// Judges a bot by one site's log alone, as the site's owner could. It imports nothing, so it shares no mistake with src.
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** A request with its answer, if it got one, or a `note` of what the owner told the bot's operator. */
export interface Entry {
  at: number;
  note?: "opted out" | "opted back in" | "consented" | "named as a competitor" | "withdrew consent";
  endedAt?: number;
  url?: string;
  sent?: Record<string, string>;
  status?: number;
  headers?: Record<string, string>;
  body?: string;
}

/** What the bot page says, and when the log ends. */
export interface Terms {
  name: string;
  userAgent: string;
  gap: number;
  until: number;
  signed?: boolean;
  /** With it come consent and the budget. Suggestions last longer than records do. */
  business?: boolean;
}

/** The breaches, each starting with its promise's name. */
export function breachesIn(log: Entry[], terms: Terms): string[] {
  const site = new SiteAsSeen(terms);
  const breaches = [];
  for (const entry of [...log, { at: terms.until } as Entry]) {
    const broken = Object.entries(entry.url ? site.promisesBrokenBy(entry) : {}).filter(([, is]) => is);
    if (site.missedDailyRead(entry.at)) broken.push(["robots-daily", true]);
    for (const [name] of broken) breaches.push(`${name}: ${entry.url ?? ""} at ${new Date(entry.at).toISOString()}`);
    if (entry.note) site.hear(entry.note);
    if (entry.url) site.learnFrom(entry);
  }
  return breaches;
}

/** Enough of RFC 9309 for these sites: the bot's group or else `*`, plain prefixes, and the longest rule wins. */
export function readRobots(text: string, name: string) {
  const groups = text.split("\n\n").map((group) => group.split("\n").map((line) => line.split(": ")));
  const groupOf = (agent) => groups.find(([[key, value]]) => key === "User-agent" && value === agent);
  const lines = groupOf(name) ?? groupOf("*") ?? [];
  const rules = lines.filter(([key]) => /llow$/.test(key)).sort((a, b) => b[1].length - a[1].length);
  return {
    delay: Number(lines.find(([key]) => key === "Crawl-delay")?.[1] ?? 0) * SECOND,
    allows: (path: string) => rules.find(([, prefix]) => path.startsWith(prefix))?.[0] !== "Disallow",
  };
}

class SiteAsSeen {
  /** By origin: the last rules that it gave, and when they were last asked for. */
  #robots = new Map();
  /** Where a robots.txt has redirected to, and whose it was. */
  #hops = new Map<string, string>();
  /** By URL: the last full answer, while the bot may be expected to have kept it. */
  #kept = new Map<string, Entry & { confirmedAt: number }>();
  #noindexSince = new Map<string, number>();
  #wasPublic = new Set<string>();
  #mayFollow = new Set<string>();
  #redirectTargets = new Set<string>();
  #charged: { at: number; isFirst: boolean; url: string }[] = [];
  #last: Entry = { at: -Infinity, endedAt: -Infinity };
  #backOff = 0;
  #throttledAt = -Infinity;
  #refusedAt = -Infinity;
  #deniedInARow = 0;
  /** By URL: when it refused, and so cost that page alone. */
  #deniedAt = new Map<string, number>();
  #standing?: Entry["note"];

  constructor(private readonly terms: Terms) {}

  get #gap() {
    return Math.max(this.terms.gap, ...[...this.#robots.values()].map((robots) => robots.rules?.delay ?? 0));
  }

  /** The origin whose rules this URL is asked for, if it is robots.txt or a redirect of it. */
  #robotsOwner(url: URL) {
    return this.#hops.get(url.href) ?? (url.pathname === "/robots.txt" ? url.origin : undefined);
  }

  promisesBrokenBy(entry: Entry) {
    const { at, sent } = entry;
    const url = new URL(entry.url);
    const rested = at - this.#last.endedAt;
    return {
      identity: sent["user-agent"] !== this.terms.userAgent,
      signed: this.terms.signed && !(sent.signature && sent["signature-input"]),
      "public-only": sent.cookie || sent.authorization || /^\/(login|logout|cart)/.test(url.pathname),
      "one-at-a-time": rested < 0,
      gap: rested < this.#gap,
      "back-off": rested < Math.max(this.#backOff, retryAfterOf(this.#last)),
      "stop-on-refusal": at < Math.max(this.#refusedAt, this.#deniedAt.get(url.href) ?? -Infinity) + 30 * DAY,
      "opt-out": this.#standing === "opted out",
      consent: this.terms.business && this.#standing !== "consented" && this.#standing !== "named as a competitor",
      ...!this.#robotsOwner(url) && this.#brokenByPage(entry, url),
    };
  }

  #brokenByPage({ at, sent, status, body }: Entry, url: URL) {
    const robots = this.#robots.get(url.origin) ?? {};
    const forbidden = !robots.rules?.allows(url.pathname);
    const kept = this.#kept.get(url.href);
    const spent = this.#charged.filter((charge) => charge.at >= at - 31 * DAY);
    const isFirst = !this.#charged.some((charge) => charge.url === url.href);
    return {
      [this.#redirectTargets.has(url.href) ? "robots-redirect" : "robots-first"]: forbidden,
      "robots-fresh": at - robots.readAt > DAY,
      "robots-failure": robots.failed,
      gap: at - this.#last.endedAt < this.#gap || this.#gap >= 12 * HOUR,
      directives: !["/", "/sitemap.xml"].includes(url.pathname) && !this.#mayFollow.has(url.href),
      conditional: status === 200 && kept?.body === body && !this.#isHeld(kept, at) &&
        (kept.headers.etag || kept.headers["last-modified"]) &&
        !sent["if-none-match"] && !sent["if-modified-since"],
      budget: this.terms.business &&
        (spent.length >= (this.#standing === "named as a competitor" ? 5 : 100) ||
          (isFirst && spent.filter((charge) => charge.isFirst).length >= 60)),
    };
  }

  /** A page that has begun to say noindex is asked for in full, until its hold and one more revisit have passed. */
  #isHeld(page: Entry, at: number) {
    return saysNoindex(page) && at < this.#noindexSince.get(page.url) + 12 * DAY;
  }

  /** Whether an origin with live records has gone a day unasked, other than because the site asked for a wait. */
  missedDailyRead(now: number) {
    const lifetime = (this.terms.business ? 56 : 7) * DAY;
    return [...this.#robots].some(([origin, { askedAt }]) => {
      const dueAt = askedAt + DAY + 10 * MINUTE;
      if (now <= dueAt || this.#throttledAt > dueAt - 3 * DAY || this.#gap > HOUR) return false;
      return [...this.#kept].some(([url, page]) =>
        url.startsWith(`${origin}/`) && /ld\+json|tel:/.test(page.body) && !saysNoindex(page) &&
        page.confirmedAt + lifetime > dueAt
      );
    });
  }

  hear(note: Entry["note"]) {
    this.#standing = note;
    if (note === "opted out" || note === "withdrew consent") this.#kept.clear();
  }

  learnFrom(entry: Entry) {
    const { status, headers, body = "" } = entry;
    const url = new URL(entry.url);
    const target = headers?.location && new URL(headers.location, url);
    const owner = this.#robotsOwner(url);
    const throttled = [429, 430, 503].includes(status);
    this.#backOff = throttled ? Math.min(DAY, Math.max(2 * SECOND, 2 * Math.max(this.#gap, this.#backOff))) : 0;
    if (throttled) this.#throttledAt = entry.at;
    this.#last = entry;
    if (owner) this.#learnRules(owner, entry, target);
    else this.#learnPage(url, entry, target);

    const isWall = target?.pathname === "/login" && !owner && (url.pathname === "/" || this.#wasPublic.has(url.href));
    const isDenied = [401, 402, 403, 451].includes(status);
    if (!owner && status) this.#deniedInARow = isDenied ? this.#deniedInARow + 1 : 0;
    const isConfirmed = this.terms.business || owner || url.pathname === "/" || this.#deniedInARow >= 3;
    if ((isDenied && isConfirmed) || isWall || body.includes("anubis_challenge")) {
      this.#refusedAt = entry.endedAt;
      this.#kept.clear();
    } else if (isDenied) {
      this.#deniedAt.set(url.href, entry.at);
      this.#kept.delete(url.href);
    }
  }

  #learnRules(origin: string, { at, url, status, body }: Entry, target?: URL) {
    const robots = this.#robots.get(origin) ?? {};
    this.#robots.set(origin, robots);
    if (!this.#hops.delete(url)) robots.askedAt = at;
    if (target) return void this.#hops.set(target.href, origin);
    robots.failed = status !== 200 && status !== 404;
    if (robots.failed || body.includes("anubis_challenge")) return;
    Object.assign(robots, { readAt: at, rules: readRobots(status === 200 ? body : "", this.terms.name) });
    for (const page of this.#kept.keys()) {
      if (page.startsWith(`${origin}/`) && !robots.rules.allows(new URL(page).pathname)) this.#kept.delete(page);
    }
  }

  #learnPage(url: URL, entry: Entry, target?: URL) {
    const { at, status, body } = entry;
    this.#charged.push({ at, url: url.href, isFirst: !this.#charged.some((charge) => charge.url === url.href) });
    if (status === 304 && this.#kept.has(url.href)) this.#kept.get(url.href).confirmedAt = at;
    if (status === 404 || status === 410 || target) this.#kept.delete(url.href);
    if (target) { for (const set of [this.#mayFollow, this.#redirectTargets]) set.add(target.href); }
    if (status !== 200) return;
    this.#kept.set(url.href, { ...entry, confirmedAt: at });
    this.#wasPublic.add(url.href);
    if (!saysNoindex(entry)) this.#noindexSince.delete(url.href);
    else if (!this.#noindexSince.has(url.href)) this.#noindexSince.set(url.href, at);
    if (/name="robots" content="[^"]*nofollow/.test(body)) return;
    for (const [, link, listed] of body.matchAll(/<(?:a|link rel="canonical") href="([^"]+)">|<loc>([^<]+)/g)) {
      this.#mayFollow.add(new URL(link ?? listed, url).href);
    }
  }
}

function saysNoindex({ headers, body }: Entry) {
  return /noindex/.test(headers["x-robots-tag"] ?? "") || /name="robots" content="noindex/.test(body);
}

function retryAfterOf({ headers, endedAt }: Entry) {
  const value = headers?.["retry-after"] ?? "0";
  return /^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - endedAt;
}
