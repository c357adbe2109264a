/** How an element looks, as far as its markup tells without a style sheet. */
import type { Element } from "domhandler";
import { byWord } from "../values/text.ts";
import type { Region } from "./lines.ts";

const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const HIDING_CLASS = /(?:^|\s)(?:hidden|hide|d-none|is-hidden|u-hidden|ng-hide)(?:\s|$)/;
const SHOWN_WHEN_WIDE = /\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)/;

export function isHidden({ name, attribs }: Element): boolean {
  // A page that hides itself whole is only waiting for its scripts.
  if (name === "body" || name === "html") return false;
  if (attribs.hidden !== undefined) return true;
  if (name === "option") return attribs.selected === undefined;
  if (attribs.style !== undefined && HIDING_STYLE.test(attribs.style)) return true;
  return attribs.class !== undefined && HIDING_CLASS.test(attribs.class) && !SHOWN_WHEN_WIDE.test(attribs.class);
}

const STRIKING_CLASS = /strike|line-?through|crossed/i;

export function isStruck({ name, attribs }: Element): boolean {
  return name === "del" || name === "s" || name === "strike" || attribs.style?.includes("line-through") ||
    (attribs.class !== undefined && STRIKING_CLASS.test(attribs.class));
}

/** The tags, roles and names that open each region. */
const LANDMARKS = byWord<Region>({
  header: "header banner masthead",
  nav: "nav navbar navigation",
  footer: "footer contentinfo",
  aside: "aside sidebar complementary",
  main: "main",
});
const LANDMARK_NAME =
  /(?:^|\s)(?:(?:site|page|main|global|top)[-_]?)?(header|masthead|navbar|navigation|nav|footer|sidebar)(?:[-_]?(?:wrapper|wrap|container|area))?(?:\s|$)/i;

/** The region that the element opens, by its tag, its role, or a class or id such as `site-footer`. */
export function landmarkOf({ name, attribs }: Element): Region | undefined {
  const declared = (attribs.role && LANDMARKS.get(attribs.role)) || LANDMARKS.get(name);
  if (declared || (name !== "div" && name !== "section" && name !== "ul")) return declared;
  const named = (attribs.id && LANDMARK_NAME.exec(attribs.id)) || (attribs.class && LANDMARK_NAME.exec(attribs.class));
  return named ? LANDMARKS.get(named[1].toLowerCase()) : undefined;
}
