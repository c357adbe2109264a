import { Draft, type Weights, type Worth } from "../../extract/candidates.ts";
import type { Property } from "./fields.ts";

/** For a cue whose amount is its distance from the heading: worth `near` there, and ever closer to `far`. */
const fading = (near: number, far: number): Worth => (weight, lines) => weight + far + (near - far) * 20 / (20 + lines);

/** What each cue is worth. A candidate's first cue is where it was read, and the rest adjust that. */
export const WEIGHTS = {
  "in the markup": 0.6,
  "in the markup's name, category or offer": 0.55,
  "the markup's business function": 0.5,
  "an agent in the markup": 0.45,
  "the markup's full bathrooms": 0.4,
  "the markup's type, which templates seldom change": 0.36,
  "a firm in the markup": 0.33,
  "the markup's address": 0.32,
  "loosely, in the markup": 0.3,
  "in the page's shared title": 0.45,
  "a price in the page's summary": 0.4,
  "in the page's summary": 0.33,
  "a firm in the page's data, and shown": 0.62,
  "in the page's data": 0.45,
  "a title in the page's data": 0.42,
  "loosely, in the page's data": 0.4,
  "a price in the data of a page that shows its own": 0.38,
  "a firm in the page's data alone": 0.33,
  "a place in the page's data": 0.31,
  "the advert's pictures": 0.5,
  "after others": -0.001,

  "the transaction or place in the headline": 0.85,
  "stated in the headline": 0.8,
  "a place late in the title": 0.76,
  "a price in the headline": 0.72,
  "opens the headline": 0.7,
  "mentioned in the headline": 0.6,
  "hinted in the headline": 0.45,
  "a word in the headline": 0.31,
  "a transaction in the URL": 0.62,
  "a type in the URL": 0.42,
  "a folder of the URL": 0.35,
  "labelled": fading(0.78, 0.6),
  "a label with one meaning": 0.1,
  "a notice that the advert has ended": 0.9,
  "labelled as on the market": 0.34,
  "near the headline": fading(0.68, 0.35),
  "may be another's transaction": -0.12,
  "a vague word near the headline": 0.3,
  "the description's subject": 0.4,
  "follows from the status": 0.34,
  "a transaction in the description": 0.35,
  "rooms in the description": 0.33,
  "in the description": 0.32,
  "the auction's date": fading(0.75, 0.5),
  "an auction lot": 0.7,
  "a figure in the plot's row": 0.8,
  "words in the plot's row": 0.7,

  "labelled as rooms": fading(0.9, 0.65),
  "beside a word for rooms": fading(0.85, 0.6),
  "rooms in a short line": fading(0.75, 0.35),
  "may be only some of the rooms": fading(0.45, 0.35),
  "labelled as beds and baths": 0.7,
  "beside its icon": fading(0.7, 0.3),

  "a price that stands out": fading(0.75, 0.36),
  "a price in a sentence": 0.28,
  "also in the title": 0.15,
  "introduced as a price": 0.05,
  "classed as a price": 0.04,
  "after other sums": -0.12,
  "rounded to thousands": -0.1,
  "a rent, in an advert for a sale": () => 0.1,
  "has a rent's period": 0.8,
  "in place of a price": 0.8,
  "too dear for a rent": 0.6,
  "qualified like a sale": 0.4,
  "a hint from the price": 0.3,

  "labelled as the place, or borne out by the page's data": 0.76,
  "repeats the headline's place": 0.74,
  "a place near the headline": fading(0.75, 0.4),
  "a full postcode": 0.12,
  "no postcode": -0.15,
  "no postcode or street": -0.3,

  "credited with the advert": 0.75,
  "credited in the small print": 0.6,
  "credited vaguely": 0.5,
  "in a byline": fading(0.6, 0.3),
  "in an invitation": fading(0.4, 0.3),
  "presents the property": 0.45,
  "on the agent's logo": 0.44,
  "in the agent's box": 0.42,
  "credited in the summary": 0.4,
  "the site's name": 0.42,
  "a firm in the title": 0.36,
  "holds the copyright": 0.34,
  "on the site's logo": 0.3,
  "spelled by the domain": 0.15,
  "the owner of what may be a portal": (weight) => 0.3 + weight / 25,
  "a number in the advert": fading(0.65, 0.5),
  "the site's number": 0.42,
  "a link to call": 0.35,
  "beside a job title": -0.1,
} satisfies Weights<string>;

export type Cue = keyof typeof WEIGHTS;

export class PropertyDraft extends Draft<Property, Cue> {
  constructor(variant?: string) {
    super(WEIGHTS, variant);
  }
}
