// Talks to an OpenAI-compatible server, with the differences between the common ones.
import { type Clock, systemClock } from "../core/clock.ts";
import { formatDuration, isoTime, type Milliseconds, MINUTE, SECOND } from "../core/time.ts";
import { retryAfter } from "../net/headers.ts";
import { isJsonObject, type Json, parseJson } from "../parse/structured/json.ts";
import type { Policy } from "../policy/policy.ts";

const MAX_ANSWER_CHARACTERS = 256 * 1024;
/** The wait after a 429 that names none. It doubles with each in a row. */
const BACK_OFF = { first: 2 * SECOND, longest: 5 * MINUTE };

/** Where the time before which the server must not be asked is kept. */
export interface WaitStore {
  read(): Promise<number>;
  write(until: number): Promise<void>;
}

export class ModelClient {
  /** What the server has refused, and is not sent again. */
  readonly #unsupported = new Set<"temperature" | "system">();
  #waitUntil = 0;
  #throttlesInARow = 0;

  constructor(
    readonly ai: Policy["ai"],
    private readonly clock: Clock = systemClock,
    private readonly waits?: WaitStore,
  ) {}

  /** The model's answer as text. Throws an error that says why there is none, in the server's words if it gave any. */
  async ask(instructions: string, question: string, signal: AbortSignal): Promise<string> {
    for (let throttles = 0;;) {
      await this.#waitForTurn(signal);
      const sent = new Set(this.#unsupported);
      const response = await this.#post(instructions, question, signal);
      const body = await boundedText(response);
      const reply = parseJson(body);
      if (response.ok && !at(reply, "error")) {
        this.#throttlesInARow = 0;
        return contentOf(reply);
      }
      const reason = withoutKey(reasonIn(reply) ?? body).replace(/\s+/g, " ").trim().slice(0, 300);
      const feature = response.status === 400 || response.status === 422 ? refusedFeature(body) : undefined;
      if (feature && !sent.has(feature)) {
        this.#unsupported.add(feature);
        continue;
      }
      const wait = await this.#noteWait(response);
      if (wait !== undefined && ++throttles === 1 && this.#isWorthWaiting(wait)) continue;
      const asked = wait ? `, and asked for a wait of ${formatDuration(wait)}` : "";
      throw new Error(`its server answered ${response.status}${asked}${reason && `: ${reason}`}`);
    }
  }

  async #waitForTurn(signal: AbortSignal): Promise<void> {
    // Another page may be told to wait longer while this one sleeps.
    while (true) {
      const stored = await this.waits?.read() ?? 0;
      const wait = (this.#waitUntil = Math.max(this.#waitUntil, stored)) - this.clock.now();
      if (wait <= 0) return;
      if (!this.#isWorthWaiting(wait)) throw new Error(`its server asked for a wait until ${isoTime(this.#waitUntil)}`);
      await this.clock.sleep(wait, signal);
      signal.throwIfAborted();
    }
  }

  /** A short wait holds up the page. A long one, or one that did not help last time, must not hold up the crawl. */
  #isWorthWaiting(wait: Milliseconds): boolean {
    return wait <= this.ai.timeout / 2 && this.#throttlesInARow < 2;
  }

  async #noteWait({ status, headers }: Response): Promise<Milliseconds | undefined> {
    const now = this.clock.now();
    const named = retryAfter(Object.fromEntries(headers), now) ?? (Number(headers.get("retry-after-ms")) || undefined);
    if (named === undefined && status !== 429) return undefined;
    // Requests that were in flight together count as one.
    if (now >= this.#waitUntil) this.#throttlesInARow++;
    const wait = named ?? Math.min(BACK_OFF.first * 2 ** (this.#throttlesInARow - 1), BACK_OFF.longest);
    this.#waitUntil = Math.max(this.#waitUntil, Math.ceil(now + wait));
    await this.waits?.write(this.#waitUntil);
    return wait;
  }

  #post(instructions: string, question: string, signal: AbortSignal): Promise<Response> {
    const url = new URL(this.ai.endpoint!);
    url.pathname = url.pathname.replace(/\/*(?:\/chat\/completions\/?)?$/, "/chat/completions");
    const key = apiKey();
    // Checked here because the error from `fetch` could quote the key.
    if (key && !/^[!-~]+$/.test(key)) throw new Error("HOUSEGUEST_AI_KEY holds a character that no key has");
    const headers = new Headers({ "content-type": "application/json" });
    if (key && url.searchParams.has("api-version")) headers.set("api-key", key); // Azure
    if (key) headers.set("authorization", `Bearer ${key}`);
    const messages = this.#unsupported.has("system")
      ? [{ role: "user", content: `${instructions}\n\n${question}` }]
      : [{ role: "system", content: instructions }, { role: "user", content: question }];
    const temperature = this.#unsupported.has("temperature") ? undefined : 0;
    const body = JSON.stringify({ model: this.ai.model, temperature, stream: false, messages });
    return fetch(url, { method: "POST", headers, body, redirect: "error", signal });
  }
}

function apiKey(): string | undefined {
  return Deno.env.get("HOUSEGUEST_AI_KEY")?.trim();
}

/** Some servers quote a key that they refuse. */
function withoutKey(text: string): string {
  const key = apiKey();
  return key ? text.replaceAll(key, "[the key]") : text;
}

async function boundedText({ body }: Response): Promise<string> {
  let text = "";
  for await (const piece of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece;
    if (text.length > MAX_ANSWER_CHARACTERS) throw new Error("its answer was too long");
  }
  return text;
}

/** Reasoning models take no temperature, and some chat templates no system message. */
function refusedFeature(body: string): "temperature" | "system" | undefined {
  if (/temperature/i.test(body)) return "temperature";
  if (/\bsystem\b|developer instruction|roles must alternate/i.test(body)) return "system";
}

function reasonIn(reply: Json | undefined): string | undefined {
  const fault = Array.isArray(reply) ? reply[0] : reply;
  return [at(fault, "error", "message"), at(fault, "error"), at(fault, "message"), at(fault, "detail")]
    .find((reason) => typeof reason === "string");
}

function contentOf(reply: Json | undefined): string {
  const choice = at(reply, "choices", 0);
  const refusal = at(choice, "message", "refusal");
  if (refusal && typeof refusal === "string") throw new Error(`it declined: ${refusal}`);
  const ending = at(choice, "finish_reason");
  if (ending === "length" || ending === "content_filter") throw new Error(`its answer was cut short (${ending})`);
  // A list of parts may hold the model's reasoning too, as parts of another type.
  const texts = [at(choice, "message", "content")].flat()
    .map((part) => isJsonObject(part) && /^(?:output_)?text$/.test(String(part.type ?? "text")) ? part.text : part);
  return texts.filter((text) => typeof text === "string").join("").split("</think>").at(-1)!;
}

function at(json: Json | undefined, ...path: (string | number)[]): Json | undefined {
  return path.reduce((value, step) => (value as Record<string, Json> | undefined)?.[step], json);
}
