// An alias is a page's own address with something added: a parameter, a leading path, or a value's ancestors.
import { patternOf, routeOf } from "../parse/urls/patterns.ts";

/** How to get from an alias to the page's own address. It holds nothing of any one page. */
export interface Rewrite {
  /** How many of the path's last segments stay. Left out where they all do. */
  segments?: number;
  /** The parameters that stay, in their order. With `tail`, only the value's last part does: `52_58` gives `58`. */
  parameters: { name: string; tail?: true }[];
}

const VALUE_TAIL = /[^_,/]*$/;

/** Shared by the URLs that one rewrite would serve. */
export function shapeOf(url: URL): string {
  const names = pairsOf(url).map(([name]) => name).sort();
  return `${patternOf(url).pattern.split("?", 1)[0]} ${routeOf(url) ?? ""} ${names.join("&")}`.slice(0, 300);
}

/** Undefined unless `page` is made of parts of `alias`. */
export function rewriteBetween(alias: URL, page: URL): Rewrite | undefined {
  if (alias.origin !== page.origin || alias.href === page.href) return undefined;
  const values = new Map(pairsOf(alias));
  const rewrite: Rewrite = {
    ...alias.pathname !== page.pathname && { segments: segmentsOf(page).length },
    parameters: pairsOf(page).map(([name, value]) => values.get(name) === value ? { name } : { name, tail: true }),
  };
  return rewrite.segments !== 0 && rewritten(alias, rewrite) === page.href ? rewrite : undefined;
}

export function rewritten(alias: URL, { segments, parameters }: Rewrite): string {
  const values = new Map(pairsOf(alias));
  const path = segments === undefined ? alias.pathname : segmentsOf(alias).slice(-segments).join("");
  const query = parameters.filter(({ name }) => values.has(name))
    .map(({ name, tail }) => `${name}=${tail ? VALUE_TAIL.exec(values.get(name)!)![0] : values.get(name)}`);
  return `${alias.origin}${path}${query.length > 0 ? "?" : ""}${query.join("&")}`;
}

export function dropsParameter(alias: URL, { parameters }: Rewrite): boolean {
  return parameters.length < pairsOf(alias).length;
}

/** Each with the slash before it, and the last with any slash after it. */
function segmentsOf({ pathname }: URL): string[] {
  return pathname.match(/\/+[^/]+(?:\/+$)?/g) ?? [];
}

/** As they are written, since an address is known by its spelling. */
function pairsOf({ search }: URL): [name: string, value: string][] {
  return search.slice(1).split("&").filter(Boolean).map((pair) => {
    const [name, ...value] = pair.split("=");
    return [name, value.join("=")];
  });
}
