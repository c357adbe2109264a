// `deno task install`: a `houseguest` command with its own bundle and its own copy of Deno. A script from
// `deno install` would need the checkout, Deno's cache and a `deno` on PATH for as long as it is used.
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { shellLine } from "../output.ts";
import { RUN_BUNDLE } from "../permissions.ts";
import { bundle, BUNDLED_MAIN, scratchFolder } from "./steps.ts";

const isWindows = Deno.build.os === "windows";
const DENO = isWindows ? "deno.exe" : "deno";

const root = resolve(Deno.env.get("INIT_CWD") ?? ".", Deno.env.get("DENO_INSTALL_ROOT") || join(homedir(), ".deno"));
// As for `deno install`, the root may name the bin folder itself.
const bin = basename(root) === "bin" ? root : join(root, "bin");
const home = join(dirname(bin), "lib", "houseguest");
const command = join(bin, isWindows ? "houseguest.cmd" : "houseguest");

function script(): string {
  const words = [join(home, DENO), ...RUN_BUNDLE, join(home, BUNDLED_MAIN)];
  if (!isWindows) return `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${shellLine(...words)} "$@"\n`;
  const line = words.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ");
  return `@setlocal\r\n@set DENO_NO_UPDATE_CHECK=1\r\n@${line} %*\r\n`;
}

for (const folder of [bin, dirname(home)]) mkdirSync(folder, { recursive: true });
// Built to one side, so that a failure leaves the earlier install working.
const draft = join(scratchFolder({ dir: dirname(home) }), "draft");
bundle(draft);
copyFileSync(Deno.execPath(), join(draft, DENO));
if (existsSync(home)) renameSync(home, join(dirname(draft), "earlier"));
renameSync(draft, home);
// It may be a link into another way of installing, which must not be written through.
rmSync(command, { force: true });
writeFileSync(command, script(), { mode: 0o755 });

console.log(`Installed ${command}. It needs only ${home}.`);
if (!Deno.env.get("PATH")?.split(delimiter).includes(bin)) console.log(`Add ${bin} to your PATH.`);
