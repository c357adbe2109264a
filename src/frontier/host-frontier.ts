import type { Milliseconds } from "../core/time.ts";
import type { Row } from "../store/schema.ts";
import type { Lease } from "./lease.ts";

/** A request for `origin`'s robots.txt. After a redirect, `url` is somewhere else. */
export interface RobotsVisit {
  kind: "robots";
  url: URL;
  origin: Row<"origins">;
  hops: number;
}

export interface UrlVisit {
  kind: Row<"urls">["kind"];
  url: URL;
  origin: Row<"origins">;
  row: Row<"urls">;
  /** `refresh` asked for it. */
  isRequested?: boolean;
  /** About how long it takes to read all of the site once. */
  passMs?: Milliseconds;
}

/** Every request is one of these, and they all pass the same stages. */
export type Visit = RobotsVisit | UrlVisit;

/** The front of one host's queue, under its site's lease. The site yields no other until this one has settled. */
export interface HostFrontier {
  visit: Visit;
  lease: Lease;
  /** The longest Crawl-delay among the site's origins. */
  crawlDelay: Milliseconds;
  /** When the site's gap ends, on the monotonic clock. */
  readyAt: number;
  /** Resolved once the visit's outcome has committed. */
  settled: PromiseWithResolvers<void>;
}
