import { Element, Text } from "domhandler";
import { Parser } from "htmlparser2";
import { VisitError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";

export interface Tree {
  annotated: Element[];
  elements: Element[];
  byTag: Map<string, Element[]>;
}

export class TreeBuilder {
  readonly #tree: Tree = {
    annotated: [],
    elements: [Object.assign(new Element("#root", {}), { startIndex: 0 })],
    byTag: new Map(),
  };
  readonly #open: Element[] = [this.#tree.elements[0]];
  readonly #parser = new Parser({
    onopentag: (name, attribs) => {
      const { elements, byTag } = this.#tree;
      if (this.#open.length > LIMITS.nesting) throw new VisitError("too-deep", "too deep");
      const element = new Element(name, attribs);
      element.startIndex = elements.push(element) - 1;
      byTag.get(name)?.push(element) ?? byTag.set(name, [element]);
      if (
        (attribs.itemprop ?? attribs.itemscope ?? attribs.itemtype ?? attribs.property ?? attribs.typeof) !== undefined
      ) this.#tree.annotated.push(element);
      this.#append(element);
      this.#open.push(element);
    },
    onclosetag: () => {
      if (this.#open.length > 1) this.#open.pop()!.endIndex = this.#tree.elements.length - 1;
    },
    ontext: (text) => {
      const last = this.#open.at(-1)!.lastChild;
      if (last instanceof Text) last.data += text;
      else this.#append(new Text(text));
    },
  });

  write(text: string): void {
    this.#parser.write(text);
  }

  end(): Tree {
    this.#parser.end();
    this.#tree.elements[0].endIndex = this.#tree.elements.length - 1;
    return this.#tree;
  }

  #append(node: Element | Text): void {
    const parent = node.parent = this.#open.at(-1)!;
    if ((node.prev = parent.lastChild)) node.prev.next = node;
    parent.children.push(node);
  }
}
