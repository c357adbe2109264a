// The JSON API, on the console's port. Invariant: no handler runs without a token whose scope allows it.
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { NotFoundError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import * as OPERATIONS from "../../operations/all.ts";
import { blaming, checkInput, declarationsIn } from "../../operations/operation.ts";
import { allows, type Holder, tokenHolder } from "../../registers/tokens.ts";
import { bearerCheck } from "../console/sign-in.ts";
import type { WebDeps } from "../deps.ts";
import { bearerOf, type Rate, rateLimit, securityHeaders, sizeLimit } from "../guards.ts";
import { openApiDocument } from "./openapi.ts";
import { answerProblem, type Endpoint, endpointOf, givenIn } from "./route.ts";

const EACH_TOKEN: Rate = { burst: 2000, every: 5 };
const MAX_BODY_KIB = 1024;
const GUESSES: Rate = { burst: 100, every: 3 * SECOND };

const ENDPOINTS = declarationsIn(OPERATIONS).flatMap(([name, is]) => is.route ? [endpointOf(name, is)] : []);

/** The console's own token has no name, so it acts as the staff. */
type Caller = Partial<Holder> & Pick<Holder, "scope">;
type Env = { Variables: { caller: Caller } };

/** To be mounted at `API_PATH`. `token` is the console's. */
export function apiApp(deps: WebDeps & { token: string }): Hono<Env> {
  const app = new Hono<Env>({ strict: false });
  let document: object | undefined;
  app.onError((error, c) => answerProblem(c, deps, error));
  app.use(securityHeaders());
  app.get("/openapi.json", rateLimit(deps, EACH_TOKEN), (c) => c.json(document ??= openApiDocument(ENDPOINTS)));
  app.use(authenticate(deps), rateLimit(deps, EACH_TOKEN, (c) => c.get("caller").name ?? ""));
  for (const route of ENDPOINTS) {
    if (!route.upload) app.on(route.method, honoPath(route.path), sizeLimit(MAX_BODY_KIB, "body"));
    app.on(route.method, honoPath(route.path), handlerFor(route, deps));
  }
  for (const [path, sharing] of Map.groupBy(ENDPOINTS, ({ path }) => path)) {
    const methods = sharing.map(({ method }) => method).join(", ");
    app.all(honoPath(path), (c) => {
      c.header("allow", methods);
      throw new HTTPException(405, { message: `${path} takes ${methods}.` });
    });
  }
  return app.all("*", () => {
    throw new NotFoundError("There is no such route. /api/v1/openapi.json lists them.");
  });
}

function authenticate(deps: WebDeps & { token: string }): MiddlewareHandler<Env> {
  const checkConsoleToken = bearerCheck(deps, GUESSES, "That token is not known. It may have been removed.");
  return async (c, next): Promise<void> => {
    const given = bearerOf(c);
    if (given === undefined) {
      c.header("www-authenticate", "Bearer");
      throw new HTTPException(401, { message: "Send a token as `Authorization: Bearer TOKEN`." });
    }
    const holder = await tokenHolder(deps.store, given);
    if (!holder) await checkConsoleToken(c, given);
    c.set("caller", holder ?? { scope: "write" });
    await next();
  };
}

function handlerFor(endpoint: Endpoint, { store, policy }: WebDeps): (c: Context<Env>) => Promise<Response> {
  const { declared } = endpoint;
  return async (c): Promise<Response> => {
    const caller = c.get("caller");
    const scope = declared.writesWith && /^true$/i.test(c.req.query(declared.writesWith) ?? "")
      ? "write"
      : endpoint.scope;
    if (!allows(caller, scope)) {
      throw new HTTPException(403, { message: `This needs the ${scope} scope, and the token has ${caller.scope}.` });
    }
    const input = checkInput(declared.input, await givenIn(c, endpoint));
    const context = { store: store.actingAs(caller.name), policy, front: "api", note() {} } as const;
    const answer = await blaming(declared.blames, Promise.try(() => declared.run(input, context)));
    return c.json(answer as object, declared.status ?? 200);
  };
}

function honoPath(path: string): string {
  return path.replace(/\{(\w+)\}/g, ":$1");
}
