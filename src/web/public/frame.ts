import { html } from "hono/html";
import type { Policy } from "../../policy/policy.ts";
import { type Asset, asset, type Html, page, type Shell } from "../shell.ts";
import { SHARED_ASSETS } from "../stylesheet.ts";

export const PATHS = { bot: "/bot", optOut: "/bot/opt-out", remove: "/bot/remove" } as const;

const CSS = `
`;

export const PUBLIC_ASSETS: readonly Asset[] = [...SHARED_ASSETS, asset("/bot/public", "css", CSS)];

/** `path` marks the page in the top bar. */
export function publicPage(policy: Policy, about: { title: string; path?: string }, content: Html): Html {
  return page(publicShell(policy, about), content);
}

export function publicShell({ identity, promises }: Policy, { title, path }: { title: string; path?: string }): Shell {
  const { name, operator, contact } = identity;
  const nav = [
    { label: "About", href: PATHS.bot },
    { label: "Opt out", href: PATHS.optOut },
    ...promises.takedown ? [{ label: "Remove or correct", href: PATHS.remove }] : [],
  ];
  return {
    title: `${title} · ${name}`,
    brand: { name, href: PATHS.bot },
    nav: nav.map((link) => ({ ...link, current: link.href === path })),
    assets: PUBLIC_ASSETS,
    footer: contact === undefined ? undefined : html`
      <p>${operator &&
        `${name} is run by ${
          operator.replace(/\.$/, "")
        }.`} Questions? Write to <a href="mailto:${contact}">${contact}</a>.</p>
    `,
  };
}
