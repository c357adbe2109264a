// One delivery, as Standard Webhooks has it. The receiver is the operator's own, so this is no request to a site.
import { createHmac } from "node:crypto";
import http from "node:http";
import https from "node:https";
import { messageOf } from "../core/errors.ts";
import { formatDuration, type Milliseconds, SECOND } from "../core/time.ts";
import { VERSION } from "../core/version.ts";
import { retryAfter } from "./headers.ts";

const TIMEOUT_MS: Milliseconds = 15 * SECOND;

export interface Message {
  /** The same on every attempt, so that a receiver can tell a repeat. */
  id: string;
  body: string;
}

export interface Undelivered {
  why: string;
  retryAfterMs?: Milliseconds;
  /** It answered 410, which asks for no more. */
  isGone?: boolean;
}

/** Unlike `fetch`, `node:http` takes no proxy from the environment and follows no redirect. */
export class Receiver implements Disposable {
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(private readonly url: string, private readonly keys: Uint8Array[]) {
    this.#client = url.startsWith("https:") ? https : http;
    // Shorter than the 5 seconds after which many servers close an idle connection.
    this.#agent = new this.#client.Agent({ keepAlive: true, timeout: 3 * SECOND });
  }

  /** Gives nothing if the receiver took it. */
  send({ id, body }: Message, signal: AbortSignal): Promise<Undelivered | undefined> {
    const timestamp = String(Math.floor(Date.now() / SECOND));
    const signed = `${id}.${timestamp}.${body}`;
    const headers = {
      "content-type": "application/json",
      "user-agent": `Houseguest/${VERSION}`,
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": this.keys.map((key) => `v1,${createHmac("sha256", key).update(signed).digest("base64")}`)
        .join(" "),
    };
    return new Promise((resolve) => {
      let result: Undelivered | undefined = { why: `it gave no answer within ${formatDuration(TIMEOUT_MS)}` };
      let isSettled = false;
      const request = this.#client.request(this.url, { method: "POST", headers, agent: this.#agent });
      const giveUp = (): void => {
        isSettled = true;
        request.destroy();
      };
      const timer = setTimeout(giveUp, TIMEOUT_MS);
      signal.addEventListener("abort", giveUp);
      request.on("response", (response) => {
        [result, isSettled] = [faultIn(response), true];
        response.on("error", () => {}).resume();
      });
      request.on("error", (error) => {
        if (!isSettled) result = { why: `it could not be reached (${messageOf(error)})` };
      });
      request.on("close", () => {
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
        resolve(result);
      });
      request.end(body);
    });
  }

  [Symbol.dispose](): void {
    this.#agent.destroy();
  }
}

function faultIn({ statusCode: status = 0, headers }: http.IncomingMessage): Undelivered | undefined {
  if (status >= 200 && status < 300) return undefined;
  const why = `it answered ${status}${status >= 300 && status < 400 ? ", and redirects are not followed" : ""}`;
  return {
    why,
    isGone: status === 410,
    retryAfterMs: retryAfter({ "retry-after": headers["retry-after"] }, Date.now()),
  };
}
