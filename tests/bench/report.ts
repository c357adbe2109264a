// Results go to stdout as Markdown, and progress to stderr.
import { cpus, release, totalmem } from "node:os";
import { NGINX } from "./nginx.ts";

export function progress(text: string) {
  console.error(text);
}

export function paragraph(text: string) {
  console.log(`${text}\n`);
}

export function table(heading: string[], rows: string[][]) {
  const rule = heading.map((_, column) => column === 0 ? "---" : "---:");
  paragraph([heading, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
}

/** Says why the figures above it don't count, and makes the benchmark exit with 1. */
export function reportFaults(who: string, faults: string[]) {
  if (faults.length === 0) return;
  paragraph(`**Not valid.** ${who}: ${[...new Set(faults)].join("; ")}.`);
  Deno.exitCode = 1;
}

export function figure(value: number, decimals = 0) {
  return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** The middle one, or the lower of the middle two, so that it is always a run that took place. */
export function medianBy<T>(items: readonly T[], valueOf: (item: T) => number) {
  return items.toSorted((a, b) => valueOf(a) - valueOf(b))[Math.floor((items.length - 1) / 2)];
}

export function describeMachine() {
  const { stderr } = new Deno.Command(NGINX, { args: ["-v"] }).outputSync();
  const nginx = /[\d.]+/.exec(new TextDecoder().decode(stderr));
  return `${navigator.hardwareConcurrency} cores of ${cpus()[0].model}, ${figure(totalmem() / 2 ** 30)} GB, ` +
    `Linux ${release()}, Deno ${Deno.version.deno}, nginx ${nginx}. Load average at the start: ` +
    `${figure(Deno.loadavg()[0], 1)}.`;
}
