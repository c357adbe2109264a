import { type AnyNode, Element } from "domhandler";

/** An element's place in document order, which is its index in `page.elements`. */
export function positionOf(element: Element): number {
  return element.startIndex!;
}

/** Whether `inner` is `outer` or lies inside it. Takes constant time. */
export function contains(outer: Element, inner: Element): boolean {
  return outer.startIndex! <= inner.startIndex! && inner.startIndex! <= outer.endIndex!;
}

export function parentOf(node: AnyNode): Element | undefined {
  return node.parent as Element | null ?? undefined;
}

export function childrenOf(element: Element): Element[] {
  return element.children.filter((child) => child instanceof Element);
}

/** The one after it in document order. */
export function nextElement(element: Element): Element | undefined {
  let [parent, node]: (AnyNode | null)[] = [element, element.firstChild];
  while (parent && !(node instanceof Element)) {
    if (node) node = node.next;
    else [parent, node] = [parent.parent, parent.next];
  }
  return node instanceof Element ? node : undefined;
}

/** The element itself or its nearest ancestor that passes, looking at most `levels` up. */
export function closest(element: Element, test: (element: Element) => boolean, levels = Infinity): Element | undefined {
  for (let at: Element | undefined = element; at && levels-- >= 0; at = parentOf(at)) {
    if (test(at)) return at;
  }
}

/** How many elements lie inside it. */
export function sizeOf(element: Element): number {
  return element.endIndex! - element.startIndex!;
}

/** A heading's rank, or 0 for any other element. */
export function rankOf({ name }: Element): number {
  return name.length === 2 && name >= "h1" && name <= "h6" ? Number(name[1]) : 0;
}

/** Ancestors are asked again for each line, so what is read of their names is bounded. */
const MAX_NAMES = 400;

/** The class and id in lower case, which is where a template says what an element is for. */
export function namesOf({ attribs }: Element): string {
  return `${attribs.class?.slice(0, MAX_NAMES) ?? ""} ${attribs.id?.slice(0, MAX_NAMES) ?? ""}`.toLowerCase();
}

/** Whether its class or its id matches a pattern that ignores case. It is quicker than testing `namesOf`. */
export function isNamed({ attribs: { class: classes, id } }: Element, names: RegExp): boolean {
  return !!classes && names.test(classes.slice(0, MAX_NAMES)) || !!id && names.test(id.slice(0, MAX_NAMES));
}

/** Whether the element, or an ancestor at most `levels` up, has such a name. The body's names describe the page. */
export function isInNamed(element: Element, names: RegExp, levels: number): boolean {
  return closest(element, (box) => box.name !== "body" && names.test(namesOf(box)), levels) !== undefined;
}

/** The source of a script, or any element's own text, untouched. */
export function rawTextOf({ children }: Element): string {
  let text = "";
  for (const child of children) if (child.type === "text") text += child.data;
  return text;
}

/** Those of `things`, which are in order of `position`, that lie from `first` to `last`. */
export function between<T>(things: readonly T[], position: (thing: T) => number, first: number, last: number): T[] {
  return things.slice(firstFrom(things, position, first), firstFrom(things, position, last + 1));
}

/** The index of the first of them that is at `bound` or past it. */
export function firstFrom<T>(things: readonly T[], position: (thing: T) => number, bound: number): number {
  let low = 0;
  for (let high = things.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (position(things[middle]) < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
