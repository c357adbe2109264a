// Makes an operation's command from its declaration: the arguments, the flags, `--json` and the output for people.
import { type Command, Option } from "commander";
import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { DURATION, FILE, LONGEST_PAGE } from "../operations/fields.ts";
import {
  BadFields,
  checkInput,
  type Declaration,
  declarationsIn,
  fromText,
  type Terminal,
  unwrapped,
} from "../operations/operation.ts";
import type { RecordStore } from "../records/record-store.ts";
import { addCommand, addGroup, type CommonOptions, repeated, settingsIn } from "./command.ts";
import { existingStore, policyFor } from "./context.ts";
import { Exit, log, print, printJson, printList, printResult, printTable, write } from "./output.ts";

type Values = Record<string, unknown>;

const PLACEHOLDERS: Record<string, string> = { record: "field=value", number: "number" };

export function addDeclaredIn(program: Command, module: object): void {
  for (const [, declared] of declarationsIn(module)) addDeclared(program, declared);
}

export function addDeclared(program: Command, declared: Declaration): void {
  if (!declared.command?.usage) return;
  const { usage, example = usage, group, flags = {}, without = [], creates, run } = declared.command;
  const [, groupName, own] = /^(?:([\w-]+) (?=\w))?(.*)$/.exec(usage)!;
  const parent = groupName ? addGroup(program, groupName, group ? { does: group, example } : undefined) : program;
  const command = addCommand(parent, own, { does: asPhrase(declared.summary), example });
  const fields = { ...declared.input, ...flags };
  const argumentNames = command.registeredArguments.map((argument) => argument.name());
  const noFlag = [...argumentNames, ...without, ...isList(declared) ? ["limit", "after"] : []];
  for (const [name, field] of Object.entries(fields)) {
    if (name in flags ? argumentNames.includes(name) : noFlag.includes(name)) continue;
    command.addOption(optionFor(name, field as z.ZodType, argumentNames.length > 0));
  }
  // Commander's own complaint would repeat the arguments, and one may hold a password.
  command.allowExcessArguments().action(async () => {
    if (command.args.length > argumentNames.length && !command.registeredArguments.at(-1)?.variadic) {
      throw new UsageError(`There are too many arguments for \`${usage}\`. Quote a value that has spaces.`);
    }
    const { config, json, ...given } = command.opts();
    argumentNames.forEach((name, index) => given[name] = command.processedArgs[index]);
    const typed = Object.entries(given).filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, fromCommandLine(name, fields[name], value)] as const);
    try {
      const input = Object.fromEntries(typed.filter(([name]) => !(name in flags)));
      const own = checkInput(flags, Object.fromEntries(typed.filter(([name]) => name in flags)));
      await withTerminal(
        { config, json, create: creates },
        (terminal) => run ? run({ ...input, ...own }, terminal) : terminal.show({ declared }, input),
      );
    } catch (error) {
      if (!(error instanceof BadFields)) throw error;
      const nameOf = (field: string): string => argumentNames.includes(/\w*/.exec(field)![0]) ? field : flagOf(field);
      throw new UsageError(error.errors.map(({ field, detail }) => `${nameOf(field)}: ${detail}`).join("\n"));
    }
  });
}

function isList({ input }: Declaration): boolean {
  return "limit" in input && "after" in input;
}

function flagOf(field: string): string {
  return `--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** "Stop it." gives "stop it", as help is written. */
function asPhrase(sentence: string): string {
  return sentence.replace(/^[A-Z](?![A-Z])/, (capital) => capital.toLowerCase()).replace(/\.$/, "");
}

function optionFor(name: string, field: z.ZodType, hasArguments: boolean): Option {
  const schema = unwrapped(field);
  const isMany = schema.type === "array" || schema.type === "record";
  const value = schema === DURATION ? "duration" : PLACEHOLDERS[schema.type] ?? flagOf(name).slice(2);
  // A flag that took several values would swallow the arguments after it.
  const placeholder = schema.type === "boolean" ? "" : ` <${value}${isMany && !hasArguments ? "..." : ""}>`;
  const unset = field.safeParse(undefined);
  const about = asPhrase(field.description ?? schema.description ?? "") +
    (unset.data === undefined ? "" : ` (default: ${unset.data})`);
  const option = new Option(flagOf(name) + placeholder, about.trim()).makeOptionMandatory(!unset.success);
  if (schema instanceof z.ZodEnum) option.choices(schema.options.map(String));
  return isMany ? option.argParser(repeated) : option;
}

function fromCommandLine(name: string, field: z.core.$ZodType, value: unknown): unknown {
  if (value === "-" && unwrapped(field) === FILE) return Deno.stdin.readable;
  if (typeof value === "string") return fromText(field, value);
  return unwrapped(field).type === "record" ? settingsIn(flagOf(name), value as string[]) : value;
}

async function withTerminal(
  options: CommonOptions & { create?: boolean },
  work: (terminal: Terminal) => Promise<void>,
): Promise<void> {
  const policy = policyFor(options);
  let store: RecordStore | undefined;
  const terminal: Terminal = {
    json: !!options.json,
    policy,
    context: async () => ({
      store: store ??= await existingStore(policy, options),
      policy,
      front: "command",
      note: log,
    }),
    show: ({ declared }, input) => show(declared as unknown as Declaration, input, terminal),
    async print(...lines) {
      for (const line of lines) await print(line);
    },
    printJson,
    result: (value, line) => printResult(options.json, value, line),
    list: (items, columns) => printList(options.json, items, columns),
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

async function show(declared: Declaration, given: object, terminal: Terminal): Promise<void> {
  const { columns, print: printWhole, fails, json = (item: unknown) => item, items: stream } = declared.command ?? {};
  const input = checkInput(declared.input, given);
  const context = await terminal.context();
  async function* everyItem(): AsyncGenerator<unknown> {
    let after = (given as Values).after;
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
  else for await (const item of items) await printFields(item as Values, item !== result);
  if (fails?.(result)) throw new Exit(1);
}

async function printFields(item: Values, isOneOfMany: boolean): Promise<void> {
  const fields = Object.entries(item).filter(([, value]) => value !== undefined);
  const width = Math.max(...fields.map(([name]) => name.length)) + 2;
  for (const [name, value] of fields) {
    const lines = (typeof value === "string" ? value : JSON.stringify(value)).split("\n");
    for (const [index, line] of lines.entries()) await print((index === 0 ? name : "").padEnd(width) + line);
  }
  if (isOneOfMany) await print();
}
