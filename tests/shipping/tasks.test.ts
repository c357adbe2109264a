import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { finished, ROOT, scratchFolder, spawnCommand } from "../support/bot.ts";
import { mockSite, productPage } from "../support/mock-site.ts";
import { succeed } from "./support.ts";

const MANIFEST = join(ROOT, "deno.json");

Deno.test("only the benchmark, which reads /proc, asks for every permission", () => {
  const { tasks } = JSON.parse(readFileSync(MANIFEST, "utf8"));
  assert.deepEqual(Object.keys(tasks).filter((name) => / -A\b|--allow-all|--allow-ffi/.test(tasks[name])), ["bench"]);
});

Deno.test("`deno task crawl` works in the user's folder, whatever INIT_CWD says", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using folder = scratchFolder();
  await using site = await mockSite({ "/": productPage("A-1") });
  const [mine, stale] = [folder.file("my  $folder"), folder.file("stale")];
  for (const path of [mine, stale]) mkdirSync(path);
  const task = [Deno.execPath(), "task", "--config", MANIFEST, "crawl"];
  await succeed([...task, site.url(), "--allow-private", "127.0.0.1/32", "--max-pages", "1"], {
    cwd: mine,
    env: { INIT_CWD: stale },
  });
  assert.ok(existsSync(join(mine, "houseguest.db")));
  assert.deepEqual(readdirSync(stale), []);
});

Deno.test("without /proc, a task's INIT_CWD is believed only inside the checkout", async () => {
  using folder = scratchFolder();
  const [checkout, inside, outside] = ["checkout", "checkout/bot", "checkout-2"].map(folder.file);
  for (const path of [checkout, inside, outside]) mkdirSync(path);
  const generateIn = (path) =>
    finished(spawnCommand(["keys", "generate"], { cwd: checkout, env: { HOUSEGUEST_CWD: path } }));

  const refused = await generateIn(outside);
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /INIT_CWD/);
  assert.equal((await generateIn(inside)).code, 0);
  assert.deepEqual([checkout, inside, outside].map((path) => readdirSync(path)), [
    ["bot"],
    ["houseguest.keys.json"],
    [],
  ]);
});
