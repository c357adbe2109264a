import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT } from "./support/bot.ts";

// deno-fmt-ignore
const LAYERS = ["core", "policy", "robots", "net", "store", "parse", "extract", "record-types", "records", "registers",
  "site", "frontier", "politeness", "crawl", "audit", "operations", "web", "crawler.ts", "cli", "mod.ts"];

const { imports: PACKAGES } = JSON.parse(readFileSync(join(ROOT, "deno.json"), "utf8"));

const SOURCES = readdirSync(join(ROOT, "src"), { recursive: true }).filter((path) => /\.[cm]?[jt]sx?$/.test(path))
  .map((path) => ({ path: path.replaceAll("\\", "/"), text: readFileSync(join(ROOT, "src", path), "utf8") }));

const IMPORT = /^(?:import|export)\s(?:([^;"=]*?)\sfrom\s)?"([^"]+)"|\b(?:import|require)\(\s*"([^"]+)"/gm;

/** Static, dynamic and type-only imports alike. */
const importsIn = (text) =>
  [...text.matchAll(IMPORT)].map(([, names = "*", named, called]) => ({ names, from: named ?? called }));

const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

function upwardImports({ path, text }) {
  return localImports({ path, text }).filter((target) =>
    target !== "../deno.json" && !(layerOf(target) >= 0 && layerOf(target) <= layerOf(path))
  )
    .map((target) => `${path} imports ${target}`);
}

const CONNECTING_MODULE = /^(undici|pg|playwright-core|node:(net|tls|https?|http2|dgram|dns|child_process))(\/|$)/;
const CONNECTING_CALL =
  /(?<![\w.#])fetch\s*\(|globalThis\.fetch|\b(WebSocket|WebSocketStream|WebTransport|EventSource)\b|Deno\.(connect|startTls|resolveDns|listenDatagram|createHttpClient|Command)/;

function canConnect({ text }) {
  const imports = importsIn(text);
  // The chain has a stage called `fetch`, which hides the global one.
  const hasOwnFetch = /function fetch\(/.test(text) || imports.some(({ names }) => /\bfetch\b/.test(names));
  const code = text.replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  return CONNECTING_CALL.test(hasOwnFetch ? code.replace(/(?<![\w.])fetch\(/g, "") : code) ||
    imports.some(({ names, from }) => CONNECTING_MODULE.test(from) && !/^type |^\{ isIP \}$/.test(names));
}

Deno.test("each folder of src imports only from those before it", () => {
  assert.deepEqual(readdirSync(join(ROOT, "src")).sort(), LAYERS.toSorted());
  assert.deepEqual(SOURCES.flatMap(upwardImports), []);
});

function localImports({ path, text }) {
  return importsIn(text).filter(({ from }) => from.startsWith(".")).map(({ from }) =>
    posix.join(posix.dirname(path), from)
  );
}

function circlesIn(sources) {
  const imports = new Map(sources.map((source) => [source.path, localImports(source)]));
  const [circles, done] = [[], new Set()];
  const visit = (path, trail) => {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" > "));
    else if (!done.has(path)) { for (const next of imports.get(path) ?? []) visit(next, [...trail, path]); }
    done.add(path);
  };
  for (const path of imports.keys()) visit(path, []);
  return circles;
}

const matching = (folders, pattern) =>
  SOURCES.filter(({ path, text }) => folders.test(path) && pattern.test(text)).map(({ path }) => path);

const SQL = /from "kysely"|\.(selectFrom|insertInto|updateTable|deleteFrom|writeSynced)\(|\bstore\.write\(/;

Deno.test("no files import each other in a circle", () => {
  assert.deepEqual(circlesIn(SOURCES), []);
});

Deno.test("web and cli hold no SQL, and open no transaction", () => {
  assert.deepEqual(matching(/^(web|cli)\//, SQL), []);
  assert.notDeepEqual(matching(/^records\//, SQL), []);
});

Deno.test("only the queue moves a URL between states", () => {
  // That file's type keeps `state` out of what it writes.
  const others = /^(?!frontier\/queue\/|records\/source-pages\.ts)/;
  assert.deepEqual(matching(others, /(updateTable|insertInto)\("urls"\)/), []);
});

Deno.test("nothing outside a record type's folder tests for its name", () => {
  const name = '"(product|property|business)"';
  const tests = new RegExp(`\\b(type|collect|types)("?, "=",|\\s*[!=]==|\\.includes\\()\\s*${name}`);
  assert.deepEqual(matching(/^(?!record-types\/\w+\/)/, tests), []);
});

Deno.test("a stored form depends on nothing that extraction work may change", () => {
  const isSteady = (path) => /-v\d+\.ts$|^core\/|^record-types\/registry\.ts$/.test(path);
  const frozen = SOURCES.filter(({ path }) => /-v\d+\.ts$/.test(path));
  assert.ok(frozen.length > 0);
  assert.deepEqual(frozen.flatMap(localImports).filter((path) => !isSteady(path)), []);
});

Deno.test("no folder but cli/commands has over 20 files", () => {
  const folders = Map.groupBy(SOURCES, ({ path }) => posix.dirname(path));
  assert.deepEqual(
    [...folders].filter(([name, files]) => files.length > 20 && name !== "cli/commands").map(([name]) => name),
    [],
  );
});

Deno.test("every package is an exact version from npm, or a node: module", () => {
  for (const target of Object.values(PACKAGES)) assert.match(target, /^npm:(@[\w.-]+\/)?[\w.-]+@\d+\.\d+\.\d+$/);
  const isKnown = (from) =>
    /^(\.|node:)/.test(from) || Object.keys(PACKAGES).some((name) => `${from}/`.startsWith(`${name}/`));
  // The npm package's launcher runs beside that package's own dependencies.
  const strays = SOURCES.filter(({ path }) => path !== "cli/build/launcher.cjs")
    .flatMap(({ path, text }) => importsIn(text).filter(({ from }) => !isKnown(from)).map(({ from }) => [path, from]));
  assert.deepEqual(strays, []);
  assert.doesNotMatch(readFileSync(join(ROOT, "deno.lock"), "utf8"), /https?:|jsr:/);
});

Deno.test("the top level is as designed", () => {
  const ignored = readFileSync(join(ROOT, ".gitignore"), "utf8").match(/[\w.-]+/g);
  const designed = ["README.md", "deno.json", "deno.lock", "docs", "src", "tests"];
  const isStray = (name) =>
    !name.startsWith(".") && !designed.includes(name) && !ignored.some((i) => name.startsWith(i));
  assert.deepEqual(readdirSync(ROOT).filter(isStray), []);
  assert.deepEqual(designed.filter((name) => !existsSync(join(ROOT, name))), []);
});

Deno.test("only src/net, the model's client and the PostgreSQL driver can open a connection", () => {
  // The build scripts start programs, but are no part of the command or the library.
  const isAllowed = (path) => /^(net\/|extract\/model-client\.ts|store\/postgres|cli\/build\/)/.test(path);
  assert.deepEqual(SOURCES.filter(canConnect).map(({ path }) => path).filter((path) => !isAllowed(path)), []);
  const usingBuilds = SOURCES.filter(({ text }) => importsIn(text).some(({ from }) => /(^|\/)build\//.test(from)));
  assert.deepEqual(usingBuilds.map(({ path }) => path), []);
});

Deno.test("these checks see the faults that they look for", () => {
  const upward = [
    'import {\n  a,\n} from "../crawl/a.ts";',
    'await import("../cli/a.ts");',
    'import "../../tests/a.ts";',
  ];
  for (const text of upward) assert.equal(upwardImports({ path: "store/a.ts", text }).length, 1, text);
  const pair = [{ path: "a/a.ts", text: 'import type { B } from "./b.ts";' }, {
    path: "a/b.ts",
    text: 'import "./a.ts";',
  }];
  assert.deepEqual(circlesIn(pair), ["a/a.ts > a/b.ts > a/a.ts"]);
  const connecting = ["await fetch(url);", "Deno.connect(to);", 'import { connect, isIP } from "node:net";'];
  for (const text of connecting) assert.ok(canConnect({ text }), text);
});
