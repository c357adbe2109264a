// The earlier form of a declaration, for the routes that have not moved to `operations` yet.
import type { z } from "zod";
import type { Context, Declaration } from "../../../operations/operation.ts";

type Shape = z.ZodRawShape;
type Read<Fields extends Shape> = z.output<z.ZodObject<Fields>>;
type None = Record<never, never>;
export type Route = [name: string, Declaration];

export function route<
  Answer extends z.ZodType,
  Params extends Shape = None,
  Query extends Shape = None,
  Body extends Shape = None,
>(
  { id, method, path, params, query, body, answer, handle, ...rest }: {
    id: string;
    method: "GET" | "POST" | "DELETE";
    path: `/${string}`;
    summary: string;
    params?: Params;
    query?: Query;
    body?: Body;
    blames?: string;
    status?: 201 | 202;
    answer: Answer;
    handle(input: Read<Params> & Read<Query> & Read<Body>, deps: Context): Promise<z.input<Answer>>;
  },
): Route {
  const input = { ...params, ...query, ...body };
  return [id, { ...rest, route: `${method} ${path}`, input, output: answer, run: handle as Declaration["run"] }];
}
