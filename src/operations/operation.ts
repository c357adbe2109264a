// An operation is declared once. Its route, its part of the OpenAPI document, its command and its export all follow.
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { FieldError, UsageError } from "../core/errors.ts";
import type { Policy } from "../policy/policy.ts";
import type { Store } from "../store/store.ts";

type Shape = z.ZodRawShape;
type None = Record<never, never>;
/** Fields as a caller gives them, and as they are once checked. */
type Given<Fields extends Shape> = z.input<z.ZodObject<Fields>>;
type Checked<Fields extends Shape> = z.output<z.ZodObject<Fields>>;
type ItemOf<Result> = Result extends { items: (infer Item)[] } | (infer Item)[] ? Item : Result;

/** By its heading, each column's field or what makes its cell. */
export type Columns<Item> = Record<string, (keyof Item & string) | ((item: Item) => string | number | undefined)>;

export interface Context {
  /** Over the API, it acts as the token's holder. */
  store: Store;
  policy: Policy;
  front: "command" | "api" | "library";
  /** Advice that is no part of the result. A command writes it to stderr. */
  note(text: string, priority?: "warning"): void;
}

export interface Declaration<
  Input extends Shape = Shape,
  Output extends z.ZodType = z.ZodType,
  Flags extends Shape = Shape,
> {
  summary: string;
  /** Such as `POST /sites/{site}/pause`. The other fields are the query of a GET, or else the JSON body. */
  route?: `${"GET" | "POST" | "DELETE"} /${string}`;
  /** By default `read` for a GET, and otherwise `write`. */
  scope?: "read" | "write";
  /** A flag with which an operation that otherwise only reads needs the `write` scope. */
  writesWith?: keyof Input & string;
  status?: 201 | 202;
  input: Input;
  /** The field to name when `run` refuses without naming one. */
  blames?: keyof Input & string;
  output: Output;
  run(input: Checked<Input>, context: Context): Promise<z.output<Output>> | z.output<Output>;
  command?: Command<Input, z.output<Output>, Flags>;
}

/** Each field is an argument, if `usage` names it, or else a flag. A list's command prints all its pages. */
export interface Command<Input extends Shape, Result, Flags extends Shape> {
  /** Such as `optout add <host>`. An operation that another one's command shows has neither of these. */
  usage?: string;
  example?: string;
  /** What the commands that share its first word are for. One of them says. */
  group?: string;
  /** Whether it may make the database in a folder that has no policy. */
  creates?: boolean;
  /** A table for people, by its headings. With neither this nor `print`, they are shown every field. */
  columns?: Columns<ItemOf<Result>>;
  print?(result: Result, terminal: Terminal, input: Checked<Input>): Promise<void>;
  /** Where the command's JSON is not the whole result. */
  json?(result: Result): unknown;
  /** A list as one stream, where that is quicker than page after page. */
  items?(input: Checked<Input>, context: Context): AsyncIterable<ItemOf<Result>> | undefined;
  /** Whether this result means exit status 1. */
  fails?(result: Result): boolean;
  /** Flags that only the command has, and fields that it lacks. */
  flags?: Flags;
  without?: (keyof Input & string)[];
  /** For a command that is more than one call. It is given what was typed, with only `flags` checked. */
  run?(typed: Omit<Given<Input>, keyof Flags> & Checked<Flags>, terminal: Terminal): Promise<void>;
}

/** What a command can do. Text from a site is safe to give to all but `write`. */
export interface Terminal {
  json: boolean;
  /** The file that `--config` names. */
  config?: string;
  /** Read on first use. */
  readonly policy: Policy;
  /** Opens the database on first use. It is closed when the command ends. */
  context(options?: { creates: boolean }): Promise<Context>;
  /** Runs an operation, and prints its result as JSON or for people. */
  show<Input extends Shape>(operation: { declared: { input: Input } }, input: Given<Input>): Promise<void>;
  print(...lines: string[]): Promise<void>;
  printJson(value: unknown): Promise<void>;
  /** The value as JSON, or the line for people. */
  result(value: unknown, line: string): Promise<void>;
  /** The items as JSON, or in a table for people. */
  list<Item>(items: Iterable<Item> | AsyncIterable<Item>, columns: Columns<Item>): Promise<void>;
  table(headings: string[], rows: Iterable<string[]> | AsyncIterable<string[]>): Promise<void>;
  write(content: string | Uint8Array): Promise<void>;
  note: Context["note"];
}

/** As the library exports it. */
export interface Operation<Input extends Shape, Output extends z.ZodType> {
  (store: Store, policy: Policy, input?: Given<Input>): Promise<z.output<Output>>;
  declared: Declaration<Input, Output>;
}

export function operation<Input extends Shape, Output extends z.ZodType, Flags extends Shape = None>(
  declaration: Declaration<Input, Output, Flags>,
): Operation<Input, Output> {
  const declared = declaration as unknown as Declaration<Input, Output>;
  const call = async (store: Store, policy: Policy, input: object = {}): Promise<z.output<Output>> =>
    await declared.run(checkInput(declared.input, input), { store, policy, front: "library", note() {} });
  return Object.assign(call, { declared });
}

/** A command that is no operation, so that no other front has it. Its arguments are among its `flags`. */
export function command<Flags extends Shape = None>(
  { summary, ...command }: Command<None, never, Flags> & { summary: string },
): { declared: Pick<Declaration, "summary" | "input" | "command"> } {
  return { declared: { summary, input: {}, command: command as Declaration["command"] } };
}

/** The declarations that a module exports, by their names. */
export function declarationsIn(module: object): [name: string, Declaration][] {
  return Object.entries(module).filter(([, value]) => value?.declared).map(([name, { declared }]) => [name, declared]);
}

const MOST_FIELDS_NAMED = 20;

export interface BadField {
  field: string;
  detail: string;
}

export class BadFields extends UsageError {
  readonly errors: BadField[];

  constructor(errors: BadField[]) {
    const named = errors.slice(0, MOST_FIELDS_NAMED);
    super(named.map(({ field, detail }) => `${field}: ${detail}`).join(" "));
    this.errors = named;
  }
}

const objects = new WeakMap<Shape, z.ZodObject>();

/** Throws `BadFields`, which names each field that is wrong or unknown. */
export function checkInput<Fields extends Shape>(fields: Fields, input: object): Checked<Fields> {
  if (!objects.has(fields)) objects.set(fields, z.strictObject(fields));
  const { data, error } = objects.get(fields)!.safeParse(input, { error: plainly });
  if (!error) return data as Checked<Fields>;
  throw new BadFields(error.issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return [badField(issue.path, issue.message)];
    return issue.keys.map((key) => unknownField([...issue.path, key], issue.path.length > 0 ? {} : fields));
  }));
}

/** Zod's own words serve for the rest. */
function plainly(issue: z.core.$ZodRawIssue): string | undefined {
  if ((issue.origin === "number" || issue.origin === "int") && issue.inclusive) {
    if (issue.code === "too_small") return `Give ${issue.minimum} or more`;
    if (issue.code === "too_big") return `Give ${issue.maximum} or less`;
  }
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "It is required";
  return { int: "Give a whole number", number: "Give a number" }[issue.expected as string];
}

export function unknownField(path: PropertyKey[], fields: Shape): BadField {
  const known = Object.keys(fields).join(", ");
  return badField(path, `There is no such field${known ? `. Those here are ${known}` : " here"}`);
}

function badField(path: PropertyKey[], detail: string): BadField {
  return { field: toDotPath(path).slice(0, 100), detail: detail.replace(/[.?]?$/, (end) => end || ".") };
}

/** A refusal that names no field, and is of no special kind, is put down to `field`. */
export function blaming<Result>(field: string | undefined, work: Promise<Result>): Promise<Result> {
  return work.catch((error) => {
    throw field !== undefined && error?.constructor === UsageError ? new FieldError(field, error.message) : error;
  });
}

/** A field's own schema, without what makes it optional. */
export function unwrapped(field: z.core.$ZodType): z.ZodType {
  return field instanceof z.ZodOptional || field instanceof z.ZodDefault
    ? unwrapped(field.unwrap())
    : field as z.ZodType;
}

/** A query and a command line are all text, so numbers and flags are read as their fields ask. */
export function fromText(field: z.core.$ZodType, text: string): unknown {
  const { type } = unwrapped(field);
  if (type === "number" && /^-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(text)) {
    return Number(text.replaceAll(",", ""));
  }
  return type === "boolean" && /^(true|false)$/i.test(text) ? /^t/i.test(text) : text;
}
