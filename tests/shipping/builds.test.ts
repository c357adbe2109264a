// Each way of installing, used from an empty folder. These take minutes and need the npm registry and git, so they run
// only with HOUSEGUEST_TEST_SHIPPING=1, which .ci/run sets.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { finished, ROOT, scratchFolder, testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { freshDatabase, postgresMissing } from "../support/postgres.ts";
import { botPageFrom, freePorts, isOnPath, start, startService, succeed } from "./support.ts";

const ignore = !Deno.env.get("HOUSEGUEST_TEST_SHIPPING");
const deno = Deno.execPath();

function emptyFolder(scratch, name) {
  mkdirSync(scratch.file(name));
  return scratch.file(name);
}

/** A clone, by its URL, of a repository that holds the working tree as it is now. */
async function clone(scratch) {
  const origin = emptyFolder(scratch, "origin");
  for (const name of ["src", "deno.json", "deno.lock"]) {
    cpSync(join(ROOT, name), join(origin, name), { recursive: true });
  }
  const git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Test"]]) {
    await succeed([...git, ...args], { cwd: origin });
  }
  await succeed(["git", "clone", pathToFileURL(origin).href, scratch.file("clone")]);
  return scratch.file("clone");
}

/** A newcomer's first commands, with an empty cache, beside the files of some other project. */
async function useCommand(houseguest, scratch) {
  const options = { cwd: emptyFolder(scratch, "bot"), env: { DENO_DIR: emptyFolder(scratch, "cache") } };
  const run = (...args) => succeed([houseguest, ...args], options);
  for (const name of ["deno.json", "package.json"]) writeFileSync(join(options.cwd, name), "{ not JSON");
  await using site = await mockSite({ "/": productPage("A-1") });

  assert.match((await run("demo")).stdout, /VB-1042/);
  await run("init", "--name", "NewBot", "--info-url", "https://new.example/bot", "--contact", "bot@new.example");
  await run("crawl", site.url(), "--allow-private", "127.0.0.1/32", "--max-pages", "1");
  assert.deepEqual((await run("export", "--type", "product")).json().map(({ key }) => key), ["A-1"]);
  const [port, consolePort] = freePorts();
  const ports = ["--port", port, "--console-port", consolePort];
  assert.match(await botPageFrom(start([houseguest, "serve", ...ports], options), port), /NewBot/);
  await run("backup", "copy.db");
  if (!postgresMissing) await run("copy", await freshDatabase());

  const verifying = start([houseguest, "verify"], { ...options, stdin: "piped" });
  await new Blob(["GET / HTTP/1.1\nHost: shop.example\n"]).stream().pipeTo(verifying.stdin);
  const { code, stdout } = await finished(verifying);
  assert.deepEqual([code, stdout.split(":")[0]], [1, "Not shown to be ours"]);

  const { files } = (await run("systemd", "--json", "--name", "hg-test", ...ports)).json()[0];
  if (isOnPath("systemd-analyze")) await succeed(["systemd-analyze", "verify", ...files]);
  const service = startService(files.find((file) => file.endsWith("serve.service")), emptyFolder(scratch, "runtime"));
  assert.match(await botPageFrom(service, port), /NewBot/);
  const cached = readdirSync(options.env.DENO_DIR, { recursive: true });
  assert.deepEqual(cached.filter((path) => /^(npm|remote)\//.test(path)), []);
}

/** In another Deno project: a right use runs, and a wrong one does not pass `deno check`. */
async function useLibrary(cwd) {
  const program = `import { createCrawler, definePolicy, openStore } from "houseguest";
    const policy = definePolicy({ database: ":memory:", promises: { signed: false }, pace: { min_gap: "0s" },
      network: { allow_private: ["127.0.0.1/32"] } });
    await using store = await openStore(policy);
    await createCrawler({ policy, store }).run({ seeds: Deno.args });
    for await (const { data } of store.records({ type: "product" })) console.log(data.price);\n`;
  writeFileSync(join(cwd, "use.ts"), program);
  await using site = await mockSite({ "/": productPage("A-1") });
  const permissions = ["--allow-net", "--allow-read", "--allow-env"];
  assert.equal(
    (await succeed([deno, "run", "--check", ...permissions, "use.ts", site.url()], { cwd })).stdout,
    "4.20\n",
  );

  appendFileSync(
    join(cwd, "use.ts"),
    'for await (const { data } of store.records({ type: "product" })) data.bedrooms;',
  );
  const { code, stderr } = await finished(start([deno, "check", "use.ts"], { cwd }));
  assert.equal(code, 1);
  assert.match(stderr, /Property 'bedrooms' does not exist on type 'Product'/);
}

/** Ends the process as soon as a Worker has read a page. A crawl alone would hide a broken Worker by reading itself. */
const WORKER_PROBE = `
  Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
  globalThis.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => data.json?.includes("A-1") && Deno.exit(42));
      this.addEventListener("error", ({ message }) => (console.error(message), Deno.exit(1)));
    }
  };`;

async function assertWorkersStart(folder) {
  const filler = "<div><p>A page this long is worth a Worker.</p></div>".repeat(40_000);
  let pages = 0;
  await using site = await mockSite(({ path }) =>
    /\.(txt|xml)$/.test(path) ? undefined : productPage(`A-1${++pages}`, "4.20", links(`/p/${pages}`) + filler)
  );
  await using bot = await testBot({ seeds: [site.url()], scope: { max_depth: 1000 } });
  writeFileSync(bot.folder.file("probe.js"), WORKER_PROBE);
  const permissions = ["--allow-net", "--allow-read", "--allow-write", "--allow-env"];
  const command = [
    deno,
    "run",
    "--cached-only",
    "--preload",
    "./probe.js",
    ...permissions,
    join(folder, "cli/main.js"),
  ];
  const options = { cwd: bot.folder.path, env: { DENO_DIR: bot.folder.file("cache") } };
  const { code, stderr } = await finished(start([...command, "crawl", "--max-pages", "3"], options));
  assert.equal(code, 42, stderr);
}

Deno.test("the npm package", { ignore }, async (test) => {
  using scratch = scratchFolder();
  const checkout = await clone(scratch);
  await succeed([deno, "task", "pack"], { cwd: checkout });
  const tarball = join(checkout, "dist", readdirSync(join(checkout, "dist"))[0]);
  const project = emptyFolder(scratch, "project");
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await succeed(["npm", "install", "--no-audit", "--ignore-scripts", tarball], { cwd: project });
  await succeed(["npm", "install", "--no-audit", "--global", "--prefix", scratch.file("global"), tarball]);
  rmSync(checkout, { recursive: true });

  await test.step("gives the command", () => useCommand(scratch.file("global/bin/houseguest"), scratch));
  await test.step("works without install scripts", async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, "deno.json"), "utf8"));
    assert.equal((await succeed([join(project, "node_modules/.bin/houseguest"), "--version"])).stdout, `${version}\n`);
  });
  await test.step("gives the library, with its types", () => useLibrary(project));
  await test.step("starts Workers", () => assertWorkersStart(join(project, "node_modules/houseguest")));
});

Deno.test("a clone of the git URL", { ignore }, async (test) => {
  using scratch = scratchFolder();
  const checkout = await clone(scratch);
  await test.step("gives the library, with its types", () => {
    const project = emptyFolder(scratch, "project");
    writeFileSync(join(project, "deno.json"), JSON.stringify({ imports: { houseguest: "../clone/src/mod.ts" } }));
    return useLibrary(project);
  });
  await test.step("passes the compile step, with its Worker and its commands inside", async () => {
    // The stand-in for the runtime gives a file that is no working program.
    await succeed([deno, "task", "compile"], { cwd: checkout, env: { DENORT_BIN: deno } });
    const binary = readFileSync(join(checkout, "dist/houseguest"));
    for (const words of ["Atomics.sub(backlog", "loginctl enable-linger", "too many arguments for"]) {
      assert.ok(binary.includes(words), words);
    }
  });

  const root = scratch.file("install root 100%");
  // The second install replaces the first.
  for (const _ of [1, 2]) await succeed([deno, "task", "install"], { cwd: checkout, env: { DENO_INSTALL_ROOT: root } });
  rmSync(checkout, { recursive: true });
  await test.step("installs a command that outlives it", () => useCommand(join(root, "bin/houseguest"), scratch));
  await test.step("starts Workers", () => assertWorkersStart(join(root, "lib/houseguest")));
});
