import { html } from "hono/html";
import type { Policy } from "../../policy/policy.ts";
import { type Asset, asset, type Html, page, type Shell } from "../shell.ts";
import { SHARED_ASSETS } from "../stylesheet.ts";

export const PATHS = { bot: "/bot", optOut: "/bot/opt-out", remove: "/bot/remove", feeds: "/bot/feeds" } as const;

const CSS = `
h1 { overflow-wrap: anywhere; }
section, .promises > div { scroll-margin-top: 1rem; }
.card .actions { margin-top: 1.4rem; }
.contents ol { margin: 0; columns: 2 15rem; color: var(--muted); }
.contents li { margin: 0; padding-block: .2rem; }
#promises h3 { margin-top: 2.25rem; color: var(--muted); font-size: .8rem; letter-spacing: .07em; text-transform: uppercase; }
.promises { margin: 0; }
.promises > div { display: grid; grid-template-columns: 14rem minmax(0, 1fr); gap: .25rem 1.75rem; padding-block: .9rem; border-top: 1px solid var(--line); }
.promises > :target { background: var(--warn-wash); box-shadow: -.75rem 0 var(--warn-wash), .75rem 0 var(--warn-wash); }
.promises dt { font-weight: 600; }
.promises dt a { display: table; color: var(--muted); font: .75rem/1.8 var(--mono); text-decoration: none; }
.promises dt a:hover { text-decoration: underline; }
.promises dd { margin: 0; }
.promises code, section p code { display: inline-block; line-height: 1.35; }
.copy { user-select: all; word-break: break-all; }
.reference { margin: -1rem 0 1.25rem; font: 600 clamp(1.25rem, 6vw, 1.9rem)/1.4 var(--mono); }
@media (max-width: 40rem) {
  .promises > div { grid-template-columns: minmax(0, 1fr); }
}
`;

export const PUBLIC_ASSETS: readonly Asset[] = [...SHARED_ASSETS, asset("/bot/public", "css", CSS)];

interface About {
  title: string;
  /** Marks the page in the top bar. */
  path?: string;
  styles?: Asset[];
}

export function publicPage(policy: Policy, about: About, content: Html): Html {
  return page(publicShell(policy, about), content);
}

export function publicShell({ identity, promises }: Policy, { title, path, styles = [] }: About): Shell {
  const { name, operator, contact } = identity;
  const nav = [
    { label: "About", href: PATHS.bot },
    { label: "Opt out", href: PATHS.optOut },
    ...promises.takedown ? [{ label: "Remove or correct", href: PATHS.remove }] : [],
  ];
  const runBy = operator && `${name} is run by ${operator.replace(/\.$/, "")}.`;
  return {
    title: `${title} · ${name}`,
    brand: { name, href: PATHS.bot },
    nav: nav.map((link) => ({ ...link, current: link.href === path })),
    assets: [...PUBLIC_ASSETS, ...styles],
    footer: contact && html`<p>${runBy} Questions? Write to <a href="mailto:${contact}">${contact}</a>.</p>`,
  };
}
