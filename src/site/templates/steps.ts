// An element as one step of a path. A site's pages repeat the same few hundred, so each is worked out once.
import type { Element } from "domhandler";
import { LRUCache } from "lru-cache";
import { type Digest, digest } from "./digests.ts";
import { endingsOf, stepOf } from "./names.ts";

export interface Step {
  digest: Digest;
  /** With all its steady classes. */
  inFull: Digest;
  isNamed: boolean;
}

const known = new LRUCache<string, Step & { endings: string[] }>({
  max: 30_000,
  maxSize: 2_000_000,
  sizeCalculation: (_, written) => written.length,
});

/** `title` is the page's own, in the form of a slug. */
export function stepFor(element: Element, title: string): Step {
  const { name, attribs: { id = "", class: classes = "", itemprop = "" } } = element;
  const written = `${name} ${id} ${classes} ${itemprop}`;
  let step = known.peek(written);
  if (!step) known.set(written, step = { ...workOut(element, ""), endings: endingsOf(written) });
  return step.endings.some((ending) => title.includes(ending)) ? workOut(element, title) : step;
}

function workOut(element: Element, title: string): Step {
  const text = isWhole(element) ? element.name : stepOf(element, title);
  const inFull = element.attribs.class?.includes(" ") ? stepOf(element, title, true) : text;
  return { digest: digest(text), inFull: digest(inFull), isNamed: text !== element.name };
}

export function isWhole({ name, parent }: Element): boolean {
  return name === "body" || name === "html" || !parent;
}
