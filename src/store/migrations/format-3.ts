import type { Engine } from "../engine.ts";
import { copies } from "./format-3/copies.ts";
import { business } from "./format-3/business.ts";
import { cursors } from "./format-3/cursors.ts";
import { feeds } from "./format-3/feeds.ts";
import { history } from "./format-3/history.ts";
import { health } from "./format-3/health.ts";
import { holds } from "./format-3/holds.ts";
import { identity } from "./format-3/identity.ts";
import { jobs } from "./format-3/jobs.ts";
import { offers } from "./format-3/offers.ts";
import { privacy } from "./format-3/privacy.ts";
import { profile } from "./format-3/profile.ts";
import { quality } from "./format-3/quality.ts";
import { revisits } from "./format-3/revisits.ts";
import { search } from "./format-3/search.ts";

/** One feature's statements, with a semicolon between them. */
type Part = (engine: Engine) => string;

const PARTS: Part[] = [
  jobs,
  cursors,
  holds,
  privacy,
  health,
  feeds,
  identity,
  history,
  search,
  profile,
  offers,
  revisits,
  copies,
  quality,
  business,
];

export function format3(engine: Engine): string {
  return PARTS.map((part) => part(engine)).join(";");
}
