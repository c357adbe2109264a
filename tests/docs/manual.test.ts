// Runs the manual's own commands and examples against the demo's sites.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { ExampleServer } from "../../src/cli/demo/server.ts";
import { EXAMPLE_SITES } from "../../src/cli/demo/sites.ts";
import { definePolicy } from "../../src/mod.ts";
import { eventually } from "../api/support.ts";
import { freePorts } from "../shipping/support.ts";
import { finished, ROOT, runCommand, scratchFolder, spawnCommand } from "../support/bot.ts";
import { productPage } from "../support/mock-site.ts";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]);

/** The lines that need root, a registry or a server of the reader's own are left to the shipping and store tests. */
const commandsOn = (page) =>
  blocks(page, "sh").flatMap((block) => block.split("\n")).filter((line) => line.startsWith("houseguest "));

const [shop, , workshop, agent] = EXAMPLE_SITES;
const STAND_INS = { "shop.example": shop, "cafe.example": workshop, "agent.example": agent };
const OFFLINE = { pace: { min_gap: "0s", max_gap: "0s" }, network: { allow_private: ["127.0.0.1"] } };
const resolve = Object.fromEntries(EXAMPLE_SITES.map(({ host }) => [host, "127.0.0.1"]));

function localised(text, server) {
  for (const [host, site] of Object.entries(STAND_INS)) {
    text = text.replaceAll(`https://${host}`, server.originOf(site)).replaceAll(host, site.host);
  }
  return text.replaceAll("/property/104", "/property/10");
}

/** Runs one line as a reader would, with real values for its placeholders. */
async function follow(line, folder, server) {
  const run = (...args) => runCommand(args, folder.path);
  const [command, output] = localised(line.replace(/\s+#.*/, ""), server).split(" > ");
  const args = [...command.matchAll(/(["'])(.*?)\1|\S+/g)].map((word) => word[2] ?? word[0]).slice(1);
  if (args.includes("ID")) {
    const suggestions = (await run("review", "list", "--all", "--json")).json();
    const fitting = suggestions.filter(({ field }) => field === (args.includes("--value") ? "hours" : "services"));
    args.forEach((word, index) => word === "ID" && (args[index] = fitting.pop().id));
  }
  if (args.includes("REFERENCE")) {
    args[args.indexOf("REFERENCE")] = (await run("takedown", "list", "--json")).json()[0].reference;
  }
  if (args[0] === "serve" && !args.includes("--show-token")) return await serveBriefly(folder);

  const { code, stdout, stderr } = await run(...args);
  assert.equal(code, 0, `${line}\n${stdout}${stderr}`);
  if (output) writeFileSync(folder.file(output), stdout);
  if (args[0] === "init") {
    const hosts = Object.keys(resolve).map((host) => `"${host}" = "127.0.0.1"`).join(", ");
    const offline =
      `[pace]\nmin_gap = "0s"\nmax_gap = "0s"\n[network]\nallow_private = ["127.0.0.1"]\nresolve = { ${hosts} }`;
    appendFileSync(folder.file("houseguest.toml"), `\n${offline}\n`);
  }
  if (args[0] === "quote" && !output) assert.match(stdout, /the best offers +2 of 2 +£\d/);
  if (args[0] === "export") assert.ok(stdout.trim().split("\n").at(-1).includes(".example"), `${line} gave no record`);
}

async function serveBriefly(folder) {
  const child = spawnCommand(["serve", "--port", "0", "--console-port", "0"], { cwd: folder.path });
  let said = "";
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    const address = (said += text).match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (!address || said.includes("\0")) continue;
    said += "\0";
    assert.match(await (await fetch(`${address}/bot`)).text(), /ExampleBot/);
    child.kill();
  }
  await child.stdout.cancel();
  assert.equal((await child.status).code, 0, said);
}

/** A reference page's commands are run where a walk-through has got as far as its first crawl. */
const TOURS = {
  "docs/walk-parts.md": [
    "docs/parts.md",
    "docs/matching.md",
    "docs/refresh.md",
    "docs/webhooks.md",
    "docs/extraction.md",
    "docs/crawling.md",
    "docs/quality.md",
    "docs/deploy.md",
    "docs/serve.md",
    "docs/erasure.md",
    "docs/postgresql.md",
    "README.md",
  ],
  "docs/walk-business.md": ["docs/business.md", "docs/console.md"],
  "docs/walk-property.md": ["docs/audit.md", "docs/takedowns.md", "docs/homes.md"],
};

for (const [walk, references] of Object.entries(TOURS)) {
  Deno.test(`the commands of ${walk} run as written, and so do those of ${references.join(", ")}`, async () => {
    await using server = new ExampleServer(EXAMPLE_SITES);
    for (const page of [walk, ...references]) {
      using folder = scratchFolder();
      writeFileSync(folder.file("page.html"), productPage("AB-12"));
      writeFileSync(folder.file("bom.csv"), blocks("docs/walk-parts.md", "csv")[0]);
      mkdirSync(folder.file("backups"));
      const [own, opening] = [commandsOn(page), commandsOn(walk)];
      const setUp = own[0].includes(" init ")
        ? []
        : opening.slice(0, opening.findIndex((line) => line.includes(" crawl")) + 1);
      for (const line of [...setUp, ...own]) await follow(line, folder, server);
    }
  });
}

const API_EXAMPLES = {
  "docs/walk-parts.md": /VB-1042 4\.20 GBP\n.*will be checked at 2/s,
  "docs/walk-business.md": /^Spoke & Sprocket \[ "08:00-16:00" \]\n3 pages will be read again/,
  "docs/walk-property.md": /^2 in the index\n1 in the index/,
};

for (const [index, [walk, expected]] of Object.entries(API_EXAMPLES).entries()) {
  Deno.test(`the API's example runs as written for the company of ${walk}`, async () => {
    await using server = new ExampleServer(EXAMPLE_SITES);
    using folder = scratchFolder();
    await using running = new AsyncDisposableStack();
    const [opening, ...examples] = blocks("docs/api.md", "ts");
    assert.equal(examples.length, Object.keys(API_EXAMPLES).length);
    const [port, consolePort] = freePorts();
    // The app adds the site, so the policy is written without one.
    for (const line of [commandsOn(walk)[0].replace(/ https:\S+\.example\/?$/, ""), ...commandsOn("docs/api.md")]) {
      if (!line.endsWith(" &")) await follow(line, folder, server);
      else {
        const ports = line.includes("serve") ? ["--port", port, "--console-port", consolePort] : [];
        const child = spawnCommand([...line.split(" ").slice(1, -1), ...ports], { cwd: folder.path });
        const ended = finished(child);
        running.defer(async () => (child.kill(), assert.equal((await ended).code, 0, (await ended).stderr)));
      }
    }
    await eventually(() => fetch(`http://127.0.0.1:${consolePort}/healthz`).then((answer) => answer.text(), () => ""));
    const program = localised(opening + examples[index], server).replace(":8081", `:${consolePort}`);
    writeFileSync(folder.file("example.ts"), program);
    const options = { cwd: folder.path, env: { NO_COLOR: "1" }, stdout: "piped", stderr: "piped" };
    const example = new Deno.Command(Deno.execPath(), { args: ["run", "-A", "example.ts"], ...options });
    const { stdout, stderr } = await finished(example.spawn());
    assert.match(stdout, expected, stdout + stderr);
  });
}

Deno.test("no page's commands are left out", () => {
  assert.deepEqual(
    PAGES.filter((page) => commandsOn(page).length > 0).sort(),
    ["docs/api.md", ...Object.entries(TOURS).flat(2)].sort(),
  );
});

Deno.test("the library's examples type-check and run", async () => {
  await using server = new ExampleServer(EXAMPLE_SITES);
  const expected = [
    /VB-\d+ \d+\.\d\d/,
    /^up-to-date\n\S+ will be fetched at 2/,
    /\.example:\d+\/p\/\S+ \S/,
    /^false 5000/,
  ];
  const examples = blocks("docs/library.md", "ts");
  assert.equal(examples.length, expected.length);
  using folders = new DisposableStack();
  const settings = JSON.stringify({ ...OFFLINE, network: { ...OFFLINE.network, resolve } }).slice(1, -1);
  const files = [];
  async function deno(command, args, cwd = ROOT) {
    const options = { cwd, env: { NO_COLOR: "1" }, stdout: "piped", stderr: "piped" };
    const all = [command, "--quiet", "--config", join(ROOT, "deno.json"), ...args];
    const { code, stdout, stderr } = await finished(
      new Deno.Command(Deno.execPath(), { args: all, ...options }).spawn(),
    );
    assert.equal(code, 0, stderr);
    return stdout;
  }
  for (const [index, example] of examples.entries()) {
    const folder = folders.use(scratchFolder());
    await follow(commandsOn("docs/walk-parts.md")[0], folder, server);
    const program = localised(example, server).replace("definePolicy({", `definePolicy({${settings},`)
      .replace('"houseguest"', JSON.stringify(new URL("../../src/mod.ts", import.meta.url)));
    files.push(folder.file("example.ts"));
    writeFileSync(files[index], program);
    assert.match(await deno("run", ["-NRWE", "--allow-sys", files[index]], folder.path), expected[index]);
  }
  // All at once, since each check reads the whole library.
  await deno("check", files);
});

Deno.test("the manual's policy fragments are valid, and its links lead somewhere", () => {
  for (const page of PAGES) {
    for (const fragment of blocks(page, "toml")) assert.ok(definePolicy(parse(fragment)), page);
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page} links to ${target}`);
      const anchors = anchor &&
        [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
          title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
        );
      if (anchor) assert.ok(anchors.includes(anchor), `${page} links to ${target}#${anchor}`);
    }
  }
});
