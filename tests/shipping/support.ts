import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { finished } from "../support/bot.ts";
import { pause } from "../support/mock-site.ts";

export const isOnPath = (program) =>
  Deno.env.get("PATH").split(delimiter).some((folder) => existsSync(join(folder, program)));

export function start([program, ...args], options = {}) {
  const env = { NO_COLOR: "1", ...options.env };
  return new Deno.Command(program, { args, stdin: "null", stdout: "piped", stderr: "piped", ...options, env }).spawn();
}

/** Runs a command that must succeed. */
export async function succeed(command, options = {}) {
  const result = await finished(start(command, options));
  assert.equal(result.code, 0, `${command.join(" ")}\n${result.stdout}${result.stderr}`);
  return result;
}

/** Two ports that were free a moment ago, below those that the system hands to other tests' sockets. */
export function freePorts() {
  for (;;) {
    const first = 10_000 + Math.floor(Math.random() * 20_000);
    try {
      for (const port of [first, first + 1]) Deno.listen({ hostname: "127.0.0.1", port }).close();
      return [String(first), String(first + 1)];
    } catch (error) {
      if (!(error instanceof Deno.errors.AddrInUse)) throw error;
    }
  }
}

/** Fetches the bot page from a `serve` that is starting, then ends it as a service manager would. */
export async function botPageFrom(server: Deno.ChildProcess, port) {
  let ended;
  const ending = finished(server).then((result) => ended = result);
  let page;
  while (page === undefined) {
    assert.equal(ended, undefined, ended?.stderr);
    page = await fetch(`http://127.0.0.1:${port}/bot`).then((response) => response.text(), () => pause(100));
  }
  server.kill("SIGTERM");
  await ending;
  assert.equal(ended.code, 0, ended.stderr);
  return page;
}

/** The values of one setting in a unit file. */
export const settings = (file, name) =>
  readFileSync(file, "utf8").split("\n").filter((line) => line.startsWith(`${name}=`))
    .map((line) => line.slice(name.length + 1));

/** Splits a value as systemd does, and fills in the specifiers that are given. */
export function words(value, specifiers = {}) {
  return value.match(/"(\\.|[^"])*"|\S+/g).map((word) =>
    word.replace(/^"(.*)"$/, "$1").replace(/\\(.)/g, "$1")
      .replace(/%(.)/g, (_, letter) => ({ "%": "%", ...specifiers })[letter] ?? assert.fail(`%${letter} in ${value}`))
  );
}

/** Starts a service's ExecStart line with only what its unit gives it. `folder` stands in for systemd's own. */
export function startService(file, folder, env = {}) {
  for (const credential of settings(file, "LoadCredential")) {
    const [, name, path] = credential.match(/^(\w+):(.*)$/);
    Deno.copyFileSync(path.replaceAll("%%", "%"), join(folder, name));
  }
  const variables = settings(file, "Environment").flatMap((value) => words(value, { d: folder, C: folder }));
  const [program, ...args] = words(settings(file, "ExecStart")[0]);
  return start([program, ...args.map((arg) => arg.replace(/\$(.)/g, (_, next) => next === "$" ? "$" : "UNSET"))], {
    cwd: "/",
    clearEnv: true,
    env: { ...Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/, 2))), ...env },
  });
}
