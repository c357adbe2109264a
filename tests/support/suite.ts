// `deno task test [PATH...] [--OPTION=VALUE...]`: one process for each folder of tests, on one PostgreSQL server.
// Options go to `deno test`. In their values, {} stands for the folder's name.
import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { postgresMissing, startSharedPostgres } from "./postgres.ts";

/** These start first, so that none of them is left running alone at the end. */
const SLOWEST = ["simulation", "processes", "docs", "crawl", "store", "promises", "web", "records"];
/** Their tests spend long waiting for other processes, so each file has a process of its own. */
const BY_FILE = ["processes"];
const PERMISSIONS = ["net", "read", "write", "env", "sys", "run"].map((name) => `--allow-${name}`);
/** Most tests spend part of their time waiting for a server or a gap. */
const AT_ONCE = 3 * navigator.hardwareConcurrency;

const options = Deno.args.filter((word) => word.startsWith("-"));
const paths = Deno.args.filter((word) => !word.startsWith("-"));
const files = (paths.length > 0 ? paths : ["tests"]).flatMap((path) =>
  statSync(path).isFile() ? [path] : readdirSync(path, { recursive: true }).map((name) => join(path, name))
).filter((file) => file.endsWith(".test.ts")).sort();
const batches = Map.groupBy(files, (file) => {
  const [folder, name] = relative("tests", file).split(/[\\/.]/);
  return BY_FILE.includes(folder) ? `${folder}.${name}` : folder;
});
const rankOf = (name) => SLOWEST.indexOf(name.split(".")[0]) + 1 || SLOWEST.length + 1;
const waiting = [...batches.keys()].sort((a, b) => rankOf(a) - rankOf(b));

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
