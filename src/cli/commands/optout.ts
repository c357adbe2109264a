import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { optOuts } from "../../operations/registers/registers.ts";
import { finishErasures } from "../../records/holds/holds.ts";
import { addOptOut, afterRemoval, erasureWords, removeOptOuts } from "../../registers/opt-outs.ts";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { print, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  const example = "optout add shop.example";
  const group = addGroup(program, "optout", { does: "keep the register of hosts that are never fetched", example });
  addCommand(group, "add <host>", { does: "stop fetching a host and its subdomains, and erase their records", example })
    .action(add);
  addCommand(group, "remove <hosts...>", {
    does: "remove opt-outs that their owners have not verified",
    example: 'optout remove shop.example --reason "The owner says they did not send it"',
  }).requiredOption("--reason <text>", "why; it is kept in the register").action(remove);
  addCommand(group, "list", { does: "list the opt-outs", example: "optout list --all" })
    .option("--all", "include those that were removed").action(list);
}

async function add(host: string, options: CommonOptions): Promise<void> {
  await withStore({ ...options, create: true }, async (store, policy) => {
    const state = await addOptOut(store, host, { by: "staff" });
    await finishErasures(store, state.host);
    await (options.json
      ? printJson(state)
      : print(`${state.host} has opted out, with its subdomains. Its ${erasureWords(policy)}`));
  });
}

async function remove(typed: string[], options: CommonOptions & { reason: string }): Promise<void> {
  await withStore(options, async (store) => {
    const { removed, refused } = await removeOptOuts(store, typed, options.reason);
    for (const host of removed) {
      await finishErasures(store, host);
      const { state, words } = await afterRemoval(store.db, host);
      await (options.json ? printJson(state) : print(words));
    }
    if (refused.length > 0) throw new UsageError(refused.join("\n"));
  });
}

async function list(options: CommonOptions & { all?: boolean }): Promise<void> {
  const entries = await withStore(options, (store) => Array.fromAsync(optOuts(store, options)));
  if (options.json) { for (const entry of entries) await printJson(entry); }
  else {
    await printTable(
      ["HOST", "SINCE", "BY", "STATE"],
      entries.map(({ host, since, by, verified, removedAt, removedBy, reason }) => [
        host,
        since,
        by,
        removedAt ? `removed ${removedAt} by ${removedBy}: ${reason}` : verified ? "verified" : "unverified",
      ]),
    );
  }
}
