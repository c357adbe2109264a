import { Command } from "commander";
import { hold } from "./hold.ts";
import { houseguest } from "./houseguest.ts";
import { realLoad, smallLoad } from "./loads.ts";
import { race } from "./race.ts";
import { describeMachine, paragraph } from "./report.ts";
import { unwindOnSignals } from "./workspace.ts";

const program = new Command("deno task bench").argument("[parts...]").option("--only <crawlers>")
  .option("--scale <share>", "", Number, 1).option("--runs <n>", "", Number, 1).option("--serve").parse();
const { scale, runs, serve } = program.opts();
unwindOnSignals();
if (!serve) paragraph(describeMachine());
for (const part of program.args.length ? program.args : ["small", "real"]) {
  const load = (part === "real" ? realLoad : smallLoad)(scale);
  await (serve ? hold(load) : race(load, [houseguest()], runs));
}
