// The commands, the API and the library offer the same. Each list here gives the exceptions, with their reasons.
import assert from "node:assert/strict";
import { Hono } from "hono";
import { z } from "zod";
import * as library from "../../src/mod.ts";
import { FILE } from "../../src/operations/fields.ts";
import { checkInput, declarationsIn, operation } from "../../src/operations/operation.ts";
import { openApiDocument } from "../../src/web/api/openapi.ts";
import { endpointOf, givenIn } from "../../src/web/api/route.ts";
import { commandModules, runnable } from "../docs/generate.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { servedApi } from "./support.ts";

const NO_ROUTE = {
  "a token that leaks must not make others": ["addToken", "listTokens", "removeToken"],
  "it reads and writes this machine's files": ["backup", "copy", "importPlaces"],
  "a feed is sent to the public port": ["importFeed"],
};

const NO_COMMAND_OF_ITS_OWN = {
  "`crawl URL` and `consent add` do it": ["addSite"],
  "`export --changes` does it": ["listChanges"],
  "`review confirm --best` does it": ["confirmBest"],
  "the list's command does it, given a site": ["getSite", "getQuality", "listSuggestions"],
  "at a terminal, `export` and `status` serve": ["findRecords", "getRecord", "getStatus"],
  "its command also takes saved pages, so it is written by hand": ["teach"],
  "its command also writes a web page, so it is declared beside the other commands": ["getHealth"],
};

const ONLY_A_COMMAND = {
  "it is the process itself": ["crawl", "serve", "demo"],
  "it sets up or checks this machine": ["init", "systemd", "doctor", "bot-page"],
  "it needs the database to itself, so the library's `restore` takes no store": ["restore"],
  "it is `getHealth`, with a choice of what is printed": ["health"],
  "it works on the key file": ["keys generate", "keys rotate", "keys list", "verify"],
  "it needs no database": ["extract", "teach", "webhooks secret"],
};

const FIELDS_THAT_ONLY_A_COMMAND_HAS = {
  "it chooses another operation": [
    "status site",
    "quality site",
    "review confirm best",
    "export changes",
    "export after",
  ],
  "it chooses what is printed": ["export format", "explain copy", "quote format"],
  "it is another spelling of a field": [
    "refresh url",
    "consent add competitor",
    "takedown add correct",
    "optout remove hosts",
  ],
};

const FIELDS_THAT_A_COMMAND_LACKS = {
  "it has another spelling": ["consent add kind", "takedown add kind", "optout remove host"],
  "it guards against a stale page": ["takedown confirm seen"],
};

const DECLARED = declarationsIn(library.operations);
const holds = (found, stated) => assert.deepEqual(found.sort(), Object.values(stated).flat().sort());
const commandOf = ({ command }) => command?.usage?.replace(/ [<[].*/, "");

Deno.test("each operation is an export of the library, and a route with all its fields", async () => {
  await using bot = await testBot();
  await using api = await servedApi(bot);
  const routes = new Map(Object.values(api.document.paths).flatMap(Object.values).map((is) => [is.operationId, is]));
  assert.deepEqual([...routes.keys()].filter((name) => !(name in library.operations)), ["getOpenApi"]);
  holds(DECLARED.map(([name]) => name).filter((name) => !routes.has(name)), NO_ROUTE);
  for (const [name, { input }] of DECLARED) {
    assert.equal(typeof library[name], "function", name);
    if (!routes.has(name)) continue;
    const { parameters = [], requestBody } = routes.get(name);
    const inBody = Object.keys(requestBody?.content["application/json"]?.schema.properties ?? {});
    const fields = Object.keys(input).filter((field) => input[field] !== FILE);
    assert.ok(!(requestBody?.required && parameters.some((is) => is.required && inBody.includes(is.name))), name);
    assert.deepEqual(new Set([...parameters.map(({ name }) => name), ...inBody]), new Set(fields), name);
  }
});

Deno.test("each operation is a command with all its fields, and each command is an operation", async () => {
  const commands = runnable(await commandModules());
  const declaredBy = new Map(DECLARED.map(([, declared]) => [commandOf(declared), declared]));
  holds(DECLARED.filter(([, declared]) => !commandOf(declared)).map(([name]) => name), NO_COMMAND_OF_ITS_OWN);
  holds(commands.map(({ name }) => name).filter((name) => !declaredBy.has(name)), ONLY_A_COMMAND);

  const [extra, lacking] = [[], []];
  for (const { name, command } of commands.filter(({ name }) => declaredBy.has(name))) {
    const { input } = declaredBy.get(name);
    // A list's command prints every page.
    const fields = new Set(Object.keys(input)).difference(new Set("limit" in input ? ["limit", "after"] : []));
    const taken = new Set([
      ...command.registeredArguments.map((argument) => argument.name()),
      ...command.options.map((option) => option.attributeName()),
    ]).difference(new Set(["config", "json"]));
    extra.push(...[...taken.difference(fields)].map((field) => `${name} ${field}`));
    lacking.push(...[...fields.difference(taken)].map((field) => `${name} ${field}`));
  }
  holds(extra, FIELDS_THAT_ONLY_A_COMMAND_HAS);
  holds(lacking, FIELDS_THAT_A_COMMAND_LACKS);
});

Deno.test("the three fronts give the same result, and refuse the same field", async () => {
  await using shop = await mockSite({ "/": links("/p/1", "/p/2"), "/p/1": productPage("A"), "/p/2": productPage("B") });
  await using bot = await testBot({ seeds: [shop.url()] });
  await bot.crawl();
  await using api = await servedApi(bot);
  const site = shop.address;
  const cases = [
    ["listRecords", { site }, ["export", "--site", site]],
    ["listChanges", { type: "product" }, ["export", "--changes", "--type", "product"]],
    ["listSites", { state: "up-to-date" }, ["status", "--state", "up-to-date"]],
    ["getSite", { site }, ["status", site]],
    ["getQuality", { site }, ["quality", site]],
    ["listRequests", { site }, ["requests", "--site", site]],
  ];
  for (const [name, input, args] of cases) {
    const answer = await api.client[name](input);
    const exported = await library.operations[name](bot.store, bot.policy, input);
    assert.deepEqual(JSON.parse(JSON.stringify(exported)), answer, name);
    assert.notDeepEqual(answer.items, [], name);
    assert.deepEqual((await bot.run(...args, "--json")).json(), answer.items ?? [answer], name);
  }

  const wrong = { mpn: "A", quantity: 0 };
  await assert.rejects(library.listOffers(bot.store, bot.policy, wrong), {
    name: "UsageError",
    message: /^quantity: /,
  });
  assert.match((await api.call("GET", `/offers?${new URLSearchParams(wrong)}`)).body.detail, /^quantity: /);
  const { code, stderr } = await bot.run("offers", "--mpn", "A", "--quantity", "0");
  assert.deepEqual([code, /--quantity: /.test(stderr)], [2, true]);
});

Deno.test("a route's file is the request's body, and never a path on the server", async () => {
  const { declared } = operation({
    summary: "Read a file",
    route: "POST /files",
    input: { file: FILE, tags: z.array(z.string()), dryRun: z.boolean().optional() },
    output: z.object({}),
    run: () => ({}),
  });
  const endpoint = endpointOf("readFile", declared);
  const app = new Hono().onError((error, c) => c.text(error.message, 400)).post("/files", async (c) => {
    const { file, ...rest } = checkInput(declared.input, await givenIn(c, endpoint));
    return c.json({ ...rest, text: await new Response(file).text() });
  });
  const send = (query) => app.request(`/files?${query}`, { method: "POST", body: "a,b" });
  assert.deepEqual(await (await send("tags=x&tags=y&dryRun=true")).json(), {
    tags: ["x", "y"],
    dryRun: true,
    text: "a,b",
  });
  assert.match(await (await send("tags=x&file=notes.csv")).text(), /^file: There is no such field/);
  const { requestBody } = openApiDocument([endpoint]).paths["/files"].post;
  assert.deepEqual(Object.keys(requestBody.content), ["application/octet-stream"]);
});
