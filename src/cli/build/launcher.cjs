#!/usr/bin/env node
// The npm package's command. Node.js runs it, and it starts the bundle on the Deno that the package depends on.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");
const process = require("node:process");

const { denoArguments, main } = require(join(__dirname, "package.json")).houseguest;
// The deno package's own command would not pass signals on. This gives its binary, even with install scripts off.
const deno = module.require("deno/install_api.cjs").runInstall();

const child = spawn(deno, [...denoArguments, join(__dirname, main), ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" },
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // On Windows the console has told the child already, and kill() would cut its winding up short.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
