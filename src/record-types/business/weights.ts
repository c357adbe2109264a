import { atMost, Draft, each, times, type Weights, type Worth } from "../../extract/candidates.ts";
import type { Business } from "./fields.ts";

/** For cues that are separate chances of being right. A cue's amount is how much of its chance it has. */
const chance = (worth: number): Worth => (weight, share) => 1 - (1 - weight) * (1 - worth * share);

/** What each cue is worth. A candidate's first cue is where it was read, and the rest adjust that. */
export const WEIGHTS = {
  "a priced service in the markup": 0.8,
  "in the markup": 0.6,
  "a contact point or the site's name in the markup": 0.45,
  "an Open Graph contact tag": 0.4,
  "the markup's name for the website": 0.35,
  "the first part of a title": times(0.7),
  "a later part of a title": times(0.5),
  "like a slogan or a domain": times(0.5),

  "in the copyright line": chance(0.5),
  "like the domain": chance(0.45),
  "spells the domain": chance(0.4),
  "on the logo": chance(0.35),
  "in a welcome": chance(0.35),
  "above the address": chance(0.2),
  "in the title": chance(0.2),
  "the title of a page about the business": chance(0.15),
  "has a legal form": chance(0.15),
  "in a heading": chance(0.1),
  "on a picture": chance(0.05),

  "a street address": 0.55,
  "labelled as a fact": 0.4,
  "a postcode on its own": 0.35,
  "among contact details": 0.1,
  "a repeated postcode": each(0.08, 2),
  "outside the main text": 0.05,
  "a post box": -0.1,
  "not the premises": atMost(0.33),
  "one of several branches": 0.7,
  "hidden, or too slight to contradict the markup": atMost(0.4),

  "a number on the page": 0.52,
  "a hidden or linked number": 0.35,
  "a number in a post": 0.2,
  "the page's first": 0.08,
  "labelled": 0.06,
  "by the address": 0.06,
  "a repeated number": each(0.05, 3),
  "also linked": 0.03,
  "a mobile": -0.1,
  "a line for one purpose": -0.12,

  "an email on the page": 0.55,
  "a mailto link": 0.45,
  "a hidden email": 0.3,
  "an email in a post": 0.15,
  "at the site's domain": 0.15,
  "a public mailbox": 0.08,
  "a repeated email": each(0.02, 3),
  "an internal mailbox": -0.25,

  "several days with times": 0.55,
  "a day or two with times": 0.15,
  "labelled as opening hours": 0.2,
  "in season": 0.2,
  "stated in full elsewhere": -0.25,

  "in a price list": 0.7,
  "in the menu of services": 0.6,
  "links to a service's page": 0.55,
  "in a list of work under a heading for services": 0.5,
  "under a heading for services, or in a menu of work": 0.35,
  "a link that names work": 0.32,
  "work in a heading or a sentence": 0.31,
  "names a kind of work": 0.05,
} satisfies Weights<string>;

export type Cue = keyof typeof WEIGHTS;

export class BusinessDraft extends Draft<Business, Cue> {
  /** The days of the year, as `MM-DD`, on which the hours that were read change with the season. */
  readonly turns = new Set<string>();

  /** `today` is the date for which the hours are read. */
  constructor(readonly today: string) {
    super(WEIGHTS);
  }
}
