// `deno task test [PATH...] [--OPTION=VALUE...]`: the tests in a few processes, on one PostgreSQL server.
// Options go to `deno test`. In their values, {} stands for the batch's name.
import { readdirSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { postgresMissing, startSharedPostgres } from "./postgres.ts";

/**
 * Each batch is one process. A process has to compile and warm up the source again, so batches are few, and gather the
 * folders that use the same code. Those that wait for servers and gaps start first. Those that only compute come last,
 * and keep the cores busy to the end. A file belongs to the longest path that it starts with.
 */
const BATCHES = {
  builds: ["shipping/builds"],
  refusals: ["promises/refusal", "promises/untidy-refusals", "promises/confirmed-refusal"],
  promises: ["promises"],
  crawl: ["crawl"],
  store: ["store", "shipping"],
  web: ["web"],
  operations: ["operations", "api", "cli", "webhooks"],
  processes: ["processes"],
  kills: ["processes/kills"],
  records: ["records", "matching", "registers"],
  site: ["site", "feeds", "audit"],
  simulation: ["simulation"],
  cluster: ["processes/cluster"],
  shops: ["simulation/shops"],
  docs: ["docs"],
  others: [""],
};
const PERMISSIONS = ["net", "read", "write", "env", "sys", "run"].map((name) => `--allow-${name}`);
/** Most tests spend part of their time waiting for a server or a gap. */
const AT_ONCE = 5 * navigator.hardwareConcurrency;

const options = Deno.args.filter((word) => word.startsWith("-"));
const paths = Deno.args.filter((word) => !word.startsWith("-"));
const files = (paths.length > 0 ? paths : ["tests"]).flatMap((path) =>
  statSync(path).isFile() ? [path] : readdirSync(path, { recursive: true }).map((name) => join(path, name))
).filter((file) => file.endsWith(".test.ts")).sort();
const starts = Object.entries(BATCHES).flatMap(([name, starts]) => starts.map((start) => ({ name, start })))
  .sort((a, b) => b.start.length - a.start.length);
const batches = Map.groupBy(files, (file) => {
  const path = relative("tests", file).replaceAll(sep, "/");
  return starts.find(({ start }) => path.startsWith(start)).name;
});
const waiting = Object.keys(BATCHES).filter((name) => batches.has(name));

const totals = { passed: 0, failed: 0, ignored: 0 };
const startedAt = performance.now();
const postgres = postgresMissing ? undefined : await startSharedPostgres();

async function runBatch(name: string) {
  const own = options.map((option) => option.replace("{}", name));
  const loader = join(import.meta.dirname, "load-tests.ts");
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "--quiet", "--no-check", ...PERMISSIONS, ...own, loader, "--", ...batches.get(name)],
    env: { NO_COLOR: "1", ...postgres && { HOUSEGUEST_TEST_POSTGRES: postgres.url } },
  }).output();
  const output = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("");
  const summary = output.match(/^(ok|FAILED) \| .*/gm)?.at(-1) ?? "FAILED before its tests had ended";
  const counted = (kind) => Number(summary.match(`(\\d+) ${kind}`)?.[1] ?? 0);
  totals.passed += counted("passed");
  totals.ignored += counted("ignored");
  totals.failed += Math.max(counted("failed"), success ? 0 : 1);
  const shown = success ? output.match(/^.* \.\.\. ignored.*/gm) ?? [] : output.split("\n");
  console.log(`${name}: ${summary}`);
  for (const line of shown) if (!/ \.\.\. ok \(/.test(line)) console.log(`  ${line}`);
}

await Promise.all(Array.from({ length: AT_ONCE }, async () => {
  while (waiting.length > 0) await runBatch(waiting.shift());
}));
await postgres?.[Symbol.asyncDispose]();

const { passed, failed, ignored } = totals;
const isOk = failed === 0 && passed > 0;
const seconds = Math.round((performance.now() - startedAt) / 1000);
console.log(`\n${isOk ? "ok" : "FAILED"} | ${passed} passed | ${failed} failed | ${ignored} ignored (${seconds}s)`);
Deno.exitCode = isOk ? 0 : 1;
