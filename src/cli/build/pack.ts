// `deno task pack`: an npm tarball in dist/, with the command, the library and its types.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import { VERSION } from "../../core/version.ts";
import { RUN_BUNDLE } from "../permissions.ts";
import { bundle, BUNDLED_MAIN, run, scratchFolder } from "./steps.ts";

const DENO_VERSION = "2.9.6";
/** The compiler that this Deno has inside. */
const TSC = "npm:typescript@6.0.3/tsc";
/** The bundle has their code, but the library's types refer to theirs. */
const TYPED_BY = ["domhandler", "kysely", "zod"] as const;

const PACKAGE = {
  name: "houseguest",
  version: VERSION,
  description: "A web crawler that keeps the promises on its bot page.",
  type: "module",
  bin: { houseguest: "launcher.cjs" },
  exports: { ".": { types: "./types/mod.d.ts", default: "./mod.js" } },
  dependencies: {
    deno: DENO_VERSION,
    ...Object.fromEntries(TYPED_BY.map((name) => [name, manifest.imports[name].split("@").at(-1)])),
  },
  houseguest: { denoArguments: RUN_BUNDLE, main: BUNDLED_MAIN },
};

/** `deno pack` cannot write the types that are inferred from zod. tsc can, in a copy that has a `node_modules`. */
function writeTypes(folder: string): void {
  const copy = scratchFolder();
  for (const name of ["src", "deno.json", "deno.lock"]) cpSync(name, join(copy, name), { recursive: true });
  run(Deno.execPath(), "install", "--config", join(copy, "deno.json"), "--node-modules-dir=auto", "--frozen");
  const options = "--declaration --emitDeclarationOnly --noCheck --strict --target esnext --module preserve".split(" ");
  const paths = ["--rootDir", join(copy, "src"), "--outDir", folder, join(copy, "src/mod.ts")];
  run(Deno.execPath(), "run", "--no-config", "-RWE", "--allow-sys", TSC, "--ignoreConfig", ...options, ...paths);
}

const scratch = scratchFolder();
const folder = join(scratch, "package");
const tarball = join("dist", `${PACKAGE.name}-${VERSION}.tgz`);
bundle(folder);
writeTypes(join(folder, "types"));
cpSync(new URL("launcher.cjs", import.meta.url), join(folder, PACKAGE.bin.houseguest));
writeFileSync(join(folder, "package.json"), `${JSON.stringify(PACKAGE, null, 2)}\n`);
mkdirSync("dist", { recursive: true });
run("tar", "-czf", tarball, "-C", scratch, "package");
console.log(`Wrote ${tarball}. Install it with \`npm install --global ./${tarball}\`.`);
