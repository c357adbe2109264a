import type { Command } from "commander";
import type { Preset } from "../../policy/policy.ts";
import { PRESETS } from "../../policy/presets.ts";
import { addCommand, type CommonOptions, onShutdown } from "../command.ts";
import { ExampleServer, LOOPBACK } from "../demo/server.ts";
import { showTour } from "../demo/show.ts";
import { EXAMPLE_SITES } from "../demo/sites.ts";
import { HASTE, type Tour, tour } from "../demo/tour.ts";
import { Exit, log, print, printJson } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "demo", {
    does: "crawl example sites on this machine under each preset, and show the records and the audit",
    example: "demo",
  }).action(demo);
}

async function demo({ json }: CommonOptions): Promise<void> {
  // The only variable that could reach a policy made in code. The demo must not sign with a real key.
  Deno.env.delete("HOUSEGUEST_KEYS");
  log(`Crawling ${EXAMPLE_SITES.length} example sites on ${LOOPBACK}, which takes a few seconds.`);
  log(`For the demo only, the gaps between requests are 1/${HASTE} of each preset's real ones.`);
  const tours = await tourAll();
  for (const tour of tours) await (json ? printJson(tour) : showTour(tour));
  if (!json) {
    await print();
    await print("Nothing was left on disk. For a bot of your own, see `houseguest init --help`.");
  }
  if (tours.some(({ audit }) => !audit.ok)) throw new Exit(1);
}

async function tourAll(): Promise<Tour[]> {
  using shutdown = onShutdown();
  await using server = new ExampleServer(EXAMPLE_SITES);
  const folder = Deno.makeTempDirSync({ prefix: "houseguest-demo-" });
  const tours = (Object.keys(PRESETS) as Preset[]).map((preset) => tour(preset, server, folder, shutdown.signal));
  // Windows cannot remove a database that is open, so even a failure waits for the others.
  await Promise.allSettled(tours);
  Deno.removeSync(folder, { recursive: true });
  if (shutdown.signal.aborted) throw new Exit(130);
  return await Promise.all(tours);
}
