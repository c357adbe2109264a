// Reads `price<=400000` and `-firstSeen` by the fields' declarations. A condition can be put to a record or to SQL.
import { type Expression, sql, type SqlBool } from "kysely";
import { FieldError } from "../../core/errors.ts";
import { nearest } from "../../core/text.ts";
import { DAY } from "../../core/time.ts";
import { DATE } from "../../extract/fields.ts";
import { fieldNamed, RECORD_TYPES } from "../../record-types/registry.ts";
import { SEARCHABLE, type Searched, sortable, valueOf } from "./values.ts";

type Operator = "=" | "!=" | "<" | "<=" | ">" | ">=";
/** What a typed value stands for, in its sortable form. Only a day has a `last` that is not its `first`. */
type Span = [first: string, last: string];

export interface Condition {
  field: string;
  operator: Operator;
  /** `=` and `!=` may have several. */
  spans: Span[];
}

export interface Order {
  field: string;
  direction: "asc" | "desc";
}

const MOST_CHOICES = 100;

export function readCondition(typed: string, type: string | undefined): Condition {
  const [, name, operator, text] = /^\s*([\w-]+)\s*([<>!]=|[<>=])(?![<>=])\s*(\S.*?)\s*$/s.exec(typed) ?? [];
  if (!name) {
    throw new FieldError(
      "where",
      `"${typed.slice(0, 100)}" is not a condition. Give a field, one of = != < <= > >=, and a value, such as ` +
        "'price<=400000'. A shell needs the quotes.",
    );
  }
  const field = searchable("where", name, type);
  const parts = operator.match(/[<>]/) ? [] : text.split(",").map((part) => spanOf(field, part.trim()));
  if (parts.length > MOST_CHOICES) throw new FieldError("where", `Give ${field} ${MOST_CHOICES} values at most.`);
  // The comma may also be the value's own, as in 249,950.
  const spans = [...parts.length > 1 && parts.every(Boolean) ? parts : [], spanOf(field, text)].filter((is) => !!is);
  if (spans.length > 0) return { field, operator: operator as Operator, spans };
  const expects = fieldNamed(field)?.expects ?? "a date such as 2026-12-01, or a time such as 2026-12-01T09:30Z";
  throw new FieldError("where", `${field} must be ${expects}, not "${text.slice(0, 100)}".`);
}

function spanOf(field: string, typed: string): Span | undefined {
  if (field === "firstSeen") {
    const [, day = "", time] = /^(.{10})(T[\d:.]+(?:Z|[+-]\d\d:\d\d))?$/.exec(typed) ?? [];
    const at = DATE.read(day) ? Date.parse(typed) : NaN;
    return Number.isNaN(at) ? undefined : [sortable("number", at), sortable("number", time ? at : at + DAY - 1)];
  }
  const { read, kind } = fieldNamed(field)!;
  const value = read(typed);
  return value === undefined ? undefined : [sortable(kind, value), sortable(kind, value)];
}

/** `km` is a field here, for a search near a place. */
export function readOrder(typed: string, type: string | undefined): Order {
  const [, sign, name] = /^([-+]?)(.*)$/s.exec(typed.trim())!;
  return { field: name === "km" ? name : searchable("sort", name, type), direction: sign === "-" ? "desc" : "asc" };
}

/** The fields that records of this type, or of any, can be searched by. */
export function searchableIn(type: string | undefined): string[] {
  return SEARCHABLE.filter((name) => name === "firstSeen" || !type || RECORD_TYPES.get(type)?.fields[name]);
}

/** A field may also be spelt as its column in a SQL view is. */
function searchable(input: string, typed: string, type: string | undefined): string {
  const names = searchableIn(type);
  const name = names.find((name) => name.toLowerCase() === typed.toLowerCase().replace(/[_-]/g, ""));
  if (name) return name;
  const why = fieldNamed(typed)?.kind === "json"
    ? `${typed} holds several values, so it cannot be compared`
    : `${type ? `A ${type} record` : "A record"} has no field "${typed.slice(0, 100)}" to search by`;
  throw new FieldError(input, `${why}. The nearest is ${nearest(typed, names)}.`);
}

/** A record that lacks the field meets only `!=`. */
export function meets(record: Searched, { field, operator, spans }: Condition): boolean {
  const value = valueOf(record, field);
  if (value === null) return operator === "!=";
  const [[first, last]] = spans;
  const isAmong = spans.some(([first, last]) => value >= first && value <= last);
  const outcomes = { "<": value < first, "<=": value <= last, ">": value > last, ">=": value >= first };
  return operator === "=" ? isAmong : operator === "!=" ? !isAmong : outcomes[operator];
}

export function conditionSql(value: Expression<unknown>, { operator, spans }: Condition): Expression<SqlBool> {
  const [[first, last]] = spans;
  if (operator !== "=" && operator !== "!=") {
    return sql`${value} ${sql.raw(operator)} ${operator === "<" || operator === ">=" ? first : last}`;
  }
  const each = spans.map(([first, last]) =>
    first === last ? sql`${value} = ${first}` : sql`${value} between ${first} and ${last}`
  );
  return sql`((${sql.join(each, sql` or `)})${sql.raw(operator === "=" ? "" : " is not true")})`;
}
