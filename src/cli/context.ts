// What a command is given to work with: the policy, the database, and ways to print.
import { existsSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import { LONGEST_PAGE } from "../operations/fields.ts";
import { checkInput, type Declaration, type Terminal } from "../operations/operation.ts";
import { loadPolicy } from "../operations/policy.ts";
import { builtInPolicy } from "../policy/load.ts";
import type { Policy } from "../policy/policy.ts";
import { isDatabaseFile } from "../policy/values.ts";
import type { Store } from "../store/store.ts";
import { DEFAULT_POLICY_FILE } from "./command.ts";
import { Exit, log, print, printJson, printTable, write } from "./output.ts";

export async function withTerminal(
  { config, json = false, ...usual }: { config?: string; json?: boolean; creates?: boolean },
  work: (terminal: Terminal) => Promise<void>,
): Promise<void> {
  let policy: Policy | undefined;
  let store: Store | undefined;
  const terminal: Terminal = {
    json,
    config,
    get policy(): Policy {
      return policy ??= config !== undefined || existsSync(DEFAULT_POLICY_FILE)
        ? loadPolicy(config ?? DEFAULT_POLICY_FILE)
        : builtInPolicy();
    },
    async context({ creates }: typeof usual = usual) {
      store ??= await open(terminal.policy, creates);
      return { store, policy: terminal.policy, front: "command", note: log };
    },
    show: ({ declared }, input) => show(declared as unknown as Declaration, input, terminal),
    print,
    printJson,
    result: (value, line) => json ? printJson(value) : print(line),
    async list(items, columns) {
      async function* rows(): AsyncGenerator<string[]> {
        for await (const item of items) {
          yield Object.values(columns).map((cell) =>
            String((typeof cell === "string" ? item[cell] : cell(item)) ?? "-")
          );
        }
      }
      if (!json) return await printTable(Object.keys(columns), rows());
      for await (const item of items) await printJson(item);
    },
    table: printTable,
    write,
    note: log,
  };
  try {
    await work(terminal);
  } catch (error) {
    throw store?.engine.faultOf(error) ?? error;
  } finally {
    await store?.close();
  }
}

/** With neither a policy file nor a database, the user is in the wrong folder. */
async function open(policy: Policy, creates?: boolean): Promise<Store> {
  if (!creates && !policy.file && isDatabaseFile(policy.database) && !existsSync(policy.database)) {
    throw new UsageError(
      `There is no ${DEFAULT_POLICY_FILE} here and no database at ${policy.database}. ` +
        "Name a policy with --config, or start with `houseguest init` or `houseguest crawl URL`.",
    );
  }
  // Reading a saved page needs none of this.
  return await (await import("../records/record-store.ts")).openStore(policy);
}

export function isList({ input }: Declaration): boolean {
  return "limit" in input && "after" in input;
}

async function show(declared: Declaration, given: object, terminal: Terminal): Promise<void> {
  const { columns, print: printWhole, fails, json = (item: unknown) => item, items: stream } = declared.command ?? {};
  const input = checkInput(declared.input, given);
  const context = await terminal.context();
  async function* everyItem(): AsyncGenerator<unknown> {
    let after = (given as { after?: unknown }).after;
    do {
      const paged = checkInput(declared.input, { ...given, after, limit: LONGEST_PAGE });
      const { items, next } = await declared.run(paged, context) as { items: unknown[]; next: unknown };
      yield* items;
      after = next;
    } while (after !== null);
  }
  const result = isList(declared) ? undefined : await declared.run(input, context);
  const items = isList(declared) ? stream?.(input, context) ?? everyItem() : [result].flat();
  if (terminal.json) { for await (const item of items) await printJson(json(item)); }
  else if (printWhole && !isList(declared)) await printWhole(result, terminal, input);
  else if (columns) await terminal.list(items, columns);
  else for await (const item of items) await printFields(item as object, item !== result);
  if (fails?.(result)) throw new Exit(1);
}

async function printFields(item: object, isOneOfMany: boolean): Promise<void> {
  const fields = Object.entries(item).filter(([, value]) => value !== undefined);
  const width = Math.max(...fields.map(([name]) => name.length)) + 2;
  for (const [name, value] of fields) {
    const lines = (typeof value === "string" ? value : JSON.stringify(value)).split("\n");
    await print(...lines.map((line, index) => (index === 0 ? name : "").padEnd(width) + line));
  }
  if (isOneOfMany) await print("");
}
