import { raw } from "hono/html";
import { type Policy, publicUrl } from "../../policy/policy.ts";
import { type Html, page } from "../shell.ts";
import { botArticle } from "./bot-article.ts";
import { PATHS, publicPage, publicShell } from "./frame.ts";
import { articleHtml, articleMarkdown } from "./prose.ts";

export function botPage(policy: Policy): Html {
  const article = botArticle(policy, (path) => path);
  return publicPage(policy, { title: "About this crawler", path: PATHS.bot }, articleHtml(article));
}

/** The page as one file for any web server: its styles are inside it, and its links to the forms are absolute. */
export async function staticBotPage(
  policy: Policy,
  format: "html" | "markdown",
): Promise<string> {
  const article = botArticle(policy, (path) => publicUrl(policy, path));
  if (format === "markdown") return articleMarkdown(article);
  const { assets, brand, nav = [], ...shell } = publicShell(policy, { title: "About this crawler", path: PATHS.bot });
  const styles = assets.filter(({ type }) => type === "css").map(({ body }) => body).join("");
  const whole = await page({
    ...shell,
    assets: [],
    head: raw(`<style>${styles}</style>`),
    brand: { ...brand, href: "#" },
    nav: nav.map((link) => ({ ...link, href: link.current ? "#" : publicUrl(policy, link.href) })),
  }, articleHtml(article));
  return `${whole.trim()}\n`;
}
