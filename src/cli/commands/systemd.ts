import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { command } from "../../operations/operation.ts";
import { CHOICES, type Deployment, planDeployment } from "../systemd/deployment.ts";
import { installSteps } from "../systemd/steps.ts";
import { unitsFor } from "../systemd/units.ts";

export const systemd = command({
  summary: "Write systemd units for a crawl that keeps running, the public pages and a daily audit",
  usage: "systemd",
  example: "systemd --out units",
  flags: {
    out: z.string().meta({ placeholder: "dir" }).default("units").describe("The folder to write them to."),
    ...CHOICES,
  },
  async run({ out, ...choices }, { policy, json, print, printJson, note }) {
    if (Deno.build.os !== "linux") throw new UsageError("Units name this machine's paths, so write them on Linux.");
    if (choices.port === choices.consolePort) throw new UsageError("--port and --console-port must differ.");
    const deployment = planDeployment(policy, choices);
    const units = Object.entries(unitsFor(deployment)).map(([name, text]) => [resolve(out, name), text]);
    mkdirSync(out, { recursive: true });
    for (const [file, text] of units) writeFileSync(file, text);
    const files = units.map(([file]) => file);
    const steps = installSteps(deployment, files);
    for (const warning of warningsAbout(deployment)) note(`warning: ${warning}`, "warning");
    if (json) return await printJson({ files, steps });

    await print(`# Wrote ${files.length} units to ${resolve(out)}. To install them:`);
    for (const [index, { why, commands }] of steps.entries()) {
      await print("", `# ${index + 1}. ${why}`, ...commands);
    }
  },
});

function* warningsAbout({ installation, isOverridden, secrets }: Deployment): Generator<string> {
  if (installation.packages || installation.command[0].includes("/_npx/")) {
    yield "The units depend on a checkout or a cache. For a lasting set-up, install the command and write them with that.";
  }
  if (isOverridden || secrets.includes("HOUSEGUEST_DATABASE")) {
    yield "The services get this shell's HOUSEGUEST_DATABASE. Set it wherever you run `houseguest`, or an opt-out " +
      "will go to the policy's database, which they do not read.";
  }
}
