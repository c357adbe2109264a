// Makes a command from its declaration: the arguments, the flags and the help.
import { type Command, Option } from "commander";
import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { DURATION, FILE } from "../operations/fields.ts";
import {
  BadFields,
  checkInput,
  type Declaration,
  declarationsIn,
  fromText,
  unwrapped,
} from "../operations/operation.ts";
import { DEFAULT_POLICY_FILE, settingsIn } from "./command.ts";
import { isList, withTerminal } from "./context.ts";

const PLACEHOLDERS: Record<string, string> = { record: "field=value", number: "number" };

export function addCommands(program: Command, module: object): void {
  for (const [, declared] of declarationsIn(module)) addCommand(program, declared);
}

function addCommand(program: Command, declared: Declaration): void {
  if (!declared.command?.usage) return;
  const { usage, example = usage, group, flags = {}, without = [], creates, run } = declared.command;
  const explained = (command: Command, does: string): Command =>
    command.description(does).addHelpText("after", `\nExample:\n  houseguest ${example}`);
  const [, groupName, own] = /^(?:([\w-]+) (?=\w))?(.*)$/.exec(usage)!;
  const parent = !groupName
    ? program
    : program.commands.find((command) => command.name() === groupName) ?? program.command(groupName);
  if (group) explained(parent, group);
  const command = explained(parent.command(own), asPhrase(declared.summary))
    .option("--config <file>", `the policy file (default: ${DEFAULT_POLICY_FILE})`)
    .option("--json", "print JSON, one value to a line");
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
        { config, json, creates },
        (terminal) => run ? run({ ...input, ...own }, terminal) : terminal.show({ declared }, input),
      );
    } catch (error) {
      if (!(error instanceof BadFields)) throw error;
      const nameOf = (field: string): string => argumentNames.includes(/\w*/.exec(field)![0]) ? field : flagOf(field);
      throw new UsageError(error.errors.map(({ field, detail }) => `${nameOf(field)}: ${detail}`).join("\n"));
    }
  });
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
  // A flag that took several values would swallow the arguments after it.
  const usual = (schema === DURATION ? "duration" : PLACEHOLDERS[schema.type] ?? flagOf(name).slice(2)) +
    (isMany && !hasArguments ? "..." : "");
  const placeholder = schema.type === "boolean" ? "" : ` <${schema.meta()?.placeholder ?? usual}>`;
  const unset = field.safeParse(undefined);
  const about = asPhrase(field.description ?? schema.description ?? "") +
    (unset.data === undefined ? "" : ` (default: ${unset.data})`);
  const option = new Option(flagOf(name) + placeholder, about.trim()).makeOptionMandatory(!unset.success);
  // `--no-item` is the field `noItem`, and not the opposite of another.
  option.negate = false;
  if (schema instanceof z.ZodEnum) option.choices(schema.options.map(String));
  return isMany ? option.argParser((typed, earlier: string[] = []) => [...earlier, typed]) : option;
}

function fromCommandLine(name: string, field: z.core.$ZodType, value: unknown): unknown {
  if (value === "-" && unwrapped(field) === FILE) return Deno.stdin.readable;
  if (typeof value === "string") return fromText(field, value);
  return unwrapped(field).type === "record" ? settingsIn(flagOf(name), value as string[]) : value;
}
