import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { VERSION } from "../../src/core/version.ts";
import { runCommand, scratchFolder, spawnCommand, testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";

const IDENTITY = ["--name", "ExampleBot", "--info-url", "https://example.com/bot", "--contact", "bot@example.com"];
const runIn = (folder, ...args) => runCommand(args, folder.path);

Deno.test("init writes a policy and a key that crawl accepts, and overwrites nothing", async () => {
  using folder = scratchFolder();
  await using site = await mockSite({ "/": productPage("A") });
  assert.equal((await runIn(folder, "init", "--preset", "parts", ...IDENTITY, site.url())).code, 0);
  const written = readFileSync(folder.file("houseguest.toml"), "utf8");
  const again = await runIn(folder, "init", "--preset", "business", ...IDENTITY);
  assert.deepEqual([again.code, readFileSync(folder.file("houseguest.toml"), "utf8")], [2, written]);

  assert.match((await runIn(folder, "crawl")).stdout, /private.*allow_private/);
  const [summary] = (await runIn(folder, "crawl", "--allow-private", "127.0.0.0/8", "--max-pages", "1", "--json"))
    .json();
  assert.deepEqual([summary.ending, summary.added], ["max-pages", 1]);
  assert.ok(site.log.every(({ headers }) => headers["user-agent"].includes("ExampleBot/1.0") && headers.signature));
});

Deno.test("crawl works with no policy file, unsigned, and suggests init", async () => {
  using folder = scratchFolder();
  await using site = await mockSite({ "/": productPage("A") });
  const { stderr } = await runIn(folder, "crawl", site.url(), "--allow-private", "127.0.0.1", "--max-pages", "1");
  assert.match(stderr, /houseguest init/);
  assert.deepEqual(
    site.log.map(({ headers }) => [headers["user-agent"], headers.signature]),
    Array(2).fill([`Houseguest/${VERSION}`, undefined]),
  );
  assert.equal((await runIn(folder, "export", "--type", "product")).json()[0].data.price, "4.20");
});

Deno.test("wrong usage exits with 2, names the cause and makes no database", async () => {
  using folder = scratchFolder();
  writeFileSync(folder.file("typo.toml"), '[pace]\nmin_gpa = "2s"');
  writeFileSync(folder.file("page.gz"), gzipSync("<p>"));
  for (
    const [args, message] of [
      [["crwal"], /Did you mean crawl/],
      [["crawl", "--for", "30"], /unit/],
      [["crawl", "--max-pages", "0"], /--max-pages: Give 1 or more\./],
      [["export", "--near", "Ely", "--km", "501"], /--km: Give 500 or less\./],
      [["status", "--state", "stoped"], /stopped/],
      [["crawl", "ftp://shop.example/"], /seed/],
      [["crawl", "--config", "typo.toml"], /min_gpa.*min_gap/],
      [["crawl", "--seeds", "missing.txt"], /missing\.txt/],
      [["export", "--type", "product"], /no database/],
      [["export", "--after", "3"], /--changes/],
      [["optout", "remove", "shop.example"], /--reason/],
      [["extract", "page.gz", "--type", "product", "--url", "shop.example"], /gzipped/],
    ]
  ) {
    const { code, stdout, stderr } = await runIn(folder, ...args);
    assert.deepEqual([code, stdout], [2, ""], args.join(" "));
    assert.match(stderr, message);
  }
  assert.ok(!existsSync(folder.file("houseguest.db")));
});

Deno.test("--version prints the version, and every command's help has an example", async () => {
  using folder = scratchFolder();
  assert.equal((await runIn(folder, "--version")).stdout.trim(), VERSION);
  const names = [...(await runIn(folder, "--help")).stdout.matchAll(/^ {2}([a-z-]+) /gm)].map((match) => match[1])
    .filter((name) => /^(?!help|-)/.test(name));
  assert.ok(names.length >= 20);
  for (const name of names) {
    assert.match((await runIn(folder, name, "--help")).stdout, new RegExp(`Example:\\n +houseguest ${name}`));
  }
});

Deno.test("help says what kind of value a flag takes", async () => {
  using folder = scratchFolder();
  assert.match((await runIn(folder, "systemd", "--help")).stdout, /--on-calendar <when>.*--for <time>/s);
  assert.match((await runIn(folder, "refresh", "--help")).stdout, /--urls <file>/);
  assert.match((await runIn(folder, "review", "confirm", "--help")).stdout, /--best <site>/);
});

Deno.test("a bad row in a seeds file is reported by line, and the good rows still run", async () => {
  await using site = await mockSite({ "/a": productPage("A"), "/b": productPage("B") });
  await using bot = await testBot();
  writeFileSync(
    bot.folder.file("seeds.csv"),
    `\ufeffShop;Website\r\nOne;${site.url("/a")}\r\nTwo;not a url\r\n\r\nThree;${site.url("/b")}\r\n`,
  );
  const { code, stderr } = await bot.run("crawl", "--seeds", "seeds.csv");
  assert.deepEqual([code, site.pages()], [0, ["/a", "/b"]]);
  assert.match(stderr, /seeds\.csv, line 3/);
});

Deno.test("the summary says why each site gave nothing, and names those left waiting", async () => {
  const sites = [
    [{ "/": { status: 403 } }, /refused us with HTTP 403/],
    [{ "/robots.txt": { status: 500 } }, /robots\.txt could not be read \(HTTP 500\)/],
    [{ "/robots.txt": "User-agent: *\nDisallow: /" }, /disallowed by robots\.txt/],
    [{ "/": links() }, /no record was found on 1 page/],
    [{ "/robots.txt": "User-agent: *\nCrawl-delay: 3600" }, /URLs queued, next request at/],
  ];
  await using stack = new AsyncDisposableStack();
  const seeds = [];
  for (const [routes] of sites) {
    seeds.push(stack.use(await mockSite(routes, { address: `127.0.0.${seeds.length + 1}` })).url());
  }
  await using bot = await testBot();
  const { code, stdout } = await bot.run("crawl", ...seeds);
  assert.equal(code, 0);
  sites.forEach(([, why], index) => assert.match(stdout, new RegExp(`127\\.0\\.0\\.${index + 1}: .*${why.source}`)));
});

Deno.test("a site's text is never a formula in CSV, nor a control code on the terminal", async () => {
  const names = ['=HYPERLINK("http://x.example")', "@SUM(1)", "+1;=2", "Böse, \u009b2J \u202eflip"];
  await using site = await mockSite({
    "/robots.txt": "User-agent: *\nDisallow: /secret\x1b[2J\nDisallow: /no",
    "/": links("/0", "/1", "/2", "/3"),
  });
  names.forEach((name, index) => {
    const product = {
      "@context": "https://schema.org",
      "@type": "Product",
      name,
      sku: `S${index}`,
      offers: { price: "1.00", priceCurrency: "GBP" },
    };
    site.routes[`/${index}`] = `<script type="application/ld+json">${JSON.stringify(product)}</script>`;
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  const csv = (await bot.run("export", "--type", "product", "--format", "csv")).stdout;
  assert.ok(csv.startsWith("\ufefftype,"));
  const cells = parse(csv, { bom: true, columns: true }).sort((a, b) => a.key.localeCompare(b.key)).map((row) =>
    row.name
  );
  assert.deepEqual(cells.slice(0, 3), names.slice(0, 3).map((name) => `'${name}`));
  assert.match(cells[3], /^Böse, /);
  assert.doesNotMatch((await bot.run("export")).stdout.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
});

Deno.test("extract needs no database, ignores noindex, and reads a policy only when it is named", async () => {
  await using bot = await testBot({ rules: [{ url: "/*", type: "product", fields: { brand: { value: "Acme" } } }] });
  writeFileSync(bot.folder.file("page.html"), productPage("A", "4.20", '<meta name="robots" content="noindex">'));
  const extract = (...more) =>
    bot.run("extract", "page.html", "--type", "product", "--url", "https://www.shop.example/a", ...more);
  const [{ site, key, data }] = (await extract()).json();
  assert.deepEqual([site, key, data.price, data.brand], ["shop.example", "A", "4.20", undefined]);
  assert.equal((await extract("--config", "houseguest.toml")).json()[0].data.brand, "Acme");
  assert.match((await extract("--explain")).stdout, /"4\.20" won/);
});

Deno.test("verify knows a request that the crawl sent, also after a rotation, and no altered one", async () => {
  await using site = await mockSite({});
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual((await bot.run("keys", "rotate", "--json")).json().map((key) => key.state).sort(), [
    "pending",
    "signing",
  ]);
  assert.equal((await bot.run("keys", "generate")).code, 2);
  const headers = Object.entries(site.log[0].headers).map(([name, value]) => `${name}: ${value}`).join("\r\n");
  for (const [path, code] of [["/robots.txt", 0], ["/other", 1]]) {
    writeFileSync(bot.folder.file("request.txt"), `GET ${path} HTTP/1.1\r\n${headers}`);
    assert.equal((await bot.run("verify", "request.txt")).code, code);
  }
});

Deno.test("help ends quietly when its reader has gone", async () => {
  const child = spawnCommand(["--help"]);
  await child.stdout.cancel();
  assert.deepEqual([await new Response(child.stderr).text(), (await child.status).code], ["", 0]);
});
