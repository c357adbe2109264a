// These have no route, so that a token that leaks cannot make others.
import * as z from "zod";
import * as tokens from "../registers/tokens.ts";
import { text, TIME } from "./fields.ts";
import { operation } from "./operation.ts";

const HOLDER = z.object({ name: z.string(), scope: z.string() });

export const addToken = operation({
  summary: "Make a token, and print it once",
  input: { name: text(), scope: text().describe("`read`, `write` (which includes `read`) or `feed:SITE`.") },
  output: HOLDER.extend({ token: z.string() }),
  async run({ name, scope }, { store, note }) {
    const made = await tokens.addToken(store, name, scope);
    note(`Keep the token of ${made.name} (${made.scope}) now. It cannot be shown again.`);
    return made;
  },
  command: {
    usage: "tokens add <name>",
    example: "tokens add shop-app --scope write",
    group: "keep the tokens of the API and of sites' feeds",
    print: ({ token }, { print }) => print(token),
  },
});

export const listTokens = operation({
  summary: "List the tokens' names and scopes",
  input: {},
  output: z.array(HOLDER.extend({ createdAt: TIME, lastUsedAt: TIME.optional() })),
  run: (_, { store }) => tokens.listTokens(store),
  command: {
    usage: "tokens list",
    columns: {
      "NAME": "name",
      "SCOPE": "scope",
      "MADE": "createdAt",
      "LAST USED": ({ lastUsedAt }) => lastUsedAt ?? "never",
    },
  },
});

export const removeToken = operation({
  summary: "Stop a token from working",
  input: { name: text() },
  output: z.object({ name: z.string(), removed: z.boolean() }),
  run: async ({ name }, { store }) => ({ name: await tokens.removeToken(store, name), removed: true }),
  command: {
    usage: "tokens remove <name>",
    example: "tokens remove shop-app",
    print: ({ name }, { print }) => print(`Removed the token ${name}.`),
  },
});
