// A command line, run in the test's own process with its folder and output swapped for the while.
import { Buffer } from "node:buffer";
import process from "node:process";
import { format } from "node:util";

let isRunning = false;
let hasThreads: boolean | undefined;

/** A process has one working directory, so it cannot serve two commands, or the threads of `deno test --parallel`. */
export function canRunHere() {
  hasThreads ??= Deno.env.has("DENO_JOBS") || ownCommandLine().includes("--parallel");
  return !isRunning && !hasThreads;
}

function ownCommandLine() {
  const script = `cat /proc/${Deno.pid}/cmdline || ps -o args= -p ${Deno.pid}`;
  return new TextDecoder().decode(new Deno.Command("sh", { args: ["-c", script] }).outputSync().stdout);
}

export async function runHere(args: string[], cwd: string) {
  using undo = new DisposableStack();
  isRunning = true;
  undo.defer(() => void (isRunning = false));
  const { runProgram } = await import("../../src/cli/program.ts");

  function swap(owner, name, standIn) {
    const real = owner[name];
    owner[name] = standIn;
    undo.defer(() => void (owner[name] = real));
  }

  function capture(stream: "stdout" | "stderr", logger: "log" | "error") {
    const chunks = [];
    const keep = (chunk) => (chunks.push(Buffer.from(chunk)), chunk.length);
    swap(Deno[stream], "isTerminal", () => false);
    swap(Deno[stream], "write", (chunk) => Promise.resolve(keep(chunk)));
    swap(Deno[stream], "writeSync", keep);
    swap(process[stream], "isTTY", false);
    swap(process[stream], "write", keep);
    swap(console, logger, (...words) => keep(`${format(...words)}\n`));
    return chunks;
  }

  const [stdout, stderr] = [capture("stdout", "log"), capture("stderr", "error")];
  // Playwright makes `process.cwd` remember its answer until `process.chdir` is called.
  undo.adopt(process.cwd(), (folder) => process.chdir(folder));
  process.chdir(cwd);
  const code = await runProgram(args.map(String));
  return { code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) };
}
