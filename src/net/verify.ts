import { verify } from "node:crypto";
import {
  isSignatureError,
  type RequestDescriptor,
  type UntrustedSignatureCandidate,
  type Verifier,
  verifySignature,
} from "http-message-sig";
import { messageOf, UsageError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { parseAddress } from "../core/site.ts";
import { printable } from "../core/text.ts";
import { isoTime, SECOND } from "../core/time.ts";
import type { SigningKey } from "./keys.ts";
import { REQUEST_TAG, signedAt } from "./signing.ts";

export interface Verification {
  /** Whether one of our keys made the signature, however long ago. */
  valid: boolean;
  reason: string;
  keyId?: string;
  /** The signature covers its host and path. The query is as pasted, and the scheme is HTTPS unless it was given. */
  url?: string;
  createdAt?: number;
  expired?: boolean;
}

const MAX_SIGNATURES = 8;

/** Answers "was this request yours?" from its headers. Text that cannot be checked gives `valid: false`, and why. */
export async function verifyPastedRequest(
  text: string,
  keys: readonly SigningKey[],
  now: number,
  url?: string,
): Promise<Verification> {
  let request: PastedRequest;
  try {
    request = parsePastedRequest(text, url);
  } catch (error) {
    if (error instanceof UsageError) return { valid: false, reason: error.message };
    throw error;
  }
  const { fields, targetUri } = request.message;
  const missing = ["Signature", "Signature-Input"].find((name) => !fields.some((f) => f.name === name.toLowerCase()));
  if (missing) return { valid: false, reason: `The request has no ${missing} header.`, url: targetUri };

  // A proxy on the way may have added a signature of its own.
  const inputs = fields.filter(({ name }) => name === "signature-input").map(({ value }) => value).join(",");
  const labels = [...inputs.matchAll(/(?:^|,) ?([a-z*][\w.*-]*)=\(/g)].slice(0, MAX_SIGNATURES).map((m) => m[1]);
  const results = await Promise.all(labels.map((label) => check(request, label, keys, now)));
  const best = results.find(({ valid }) => valid) ?? results.find(({ keyId }) => keyId) ?? results.at(0);
  return { valid: false, reason: "The Signature-Input header is malformed.", ...best, url: targetUri };
}

async function check(
  { message, hasPath }: PastedRequest,
  label: string,
  keys: readonly SigningKey[],
  now: number,
): Promise<Verification> {
  let key: SigningKey | undefined;
  let lacksPath = false;
  function resolveVerifier({ parameters, components }: UntrustedSignatureCandidate): Verifier {
    key = keys.find(({ id }) => id === parameters.keyid);
    if (!key) throw new Error(`It is signed with key ${parameters.keyid?.slice(0, 64)}, which is not one of ours.`);
    lacksPath = !hasPath && components.some(({ name }) => name === "@path");
    const { publicKey } = key;
    return { algorithm: "ed25519", verify: (data, signature) => verify(null, data, publicKey, signature) };
  }

  try {
    const { parameters } = await verifySignature(message, {
      label,
      resolveVerifier,
      policy: {
        // RSA is let through so that it is reported as someone else's key.
        algorithms: ["ed25519", "rsa-pss-sha512"],
        requiredComponents: ["@authority"],
        requiredParameters: ["created", "expires", "keyid"],
        // A request is pasted long after it expired, and is ours all the same.
        clockSkew: Number.MAX_SAFE_INTEGER,
        validate: ({ parameters }) => parameters.tag === REQUEST_TAG,
      },
    });
    const createdAt = signedAt(Number(parameters.created) * SECOND, Number(parameters.expires) * SECOND);
    const expired = now > Number(parameters.expires) * SECOND;
    const reason = `The signature is ours, made at ${isoTime(createdAt)}${expired ? ", and has since expired" : ""}.`;
    return { valid: true, reason, keyId: key?.id, createdAt, expired };
  } catch (error) {
    return { valid: false, reason: printable(whyNot(error, lacksPath)), keyId: key?.id };
  }
}

function whyNot(error: unknown, lacksPath: boolean): string {
  const code = isSignatureError(error) ? error.code : undefined;
  if (code === "ResolverFailed") return messageOf((error as Error).cause);
  if (code !== "VerificationFailed") return `The signature cannot be checked: ${messageOf(error).slice(0, 200)}.`;
  return lacksPath
    ? "The signature covers the path, which is missing. Add the request line, or give the URL that was requested."
    : "It names our key, but the signature does not match: it is forged, or the host, path or headers were changed.";
}

export interface PastedRequest {
  message: RequestDescriptor;
  /** False when nothing gave the path, and the message has `/` in its place. */
  hasPath: boolean;
}

/** Also inside an access log's line, where it stands in quotes. */
const REQUEST_LINE = /(?:^|")([A-Z]{3,10}) ((?:\/|https?:\/\/)[^ "]*)(?: HTTP\/[\d.]+"?|$)/;
const HEADER_LINE = /^(:?[\w-]+) ?: ?(.*)$/;

/**
 * Reads a request as people paste it: raw, from `curl -v`, a browser's tools or a quoted email. `url`, if given, stands
 * for the request line and `Host`. Throws `UsageError` if the text is not one request with a host.
 */
export function parsePastedRequest(text: string, url?: string): PastedRequest {
  if (text.length > LIMITS.headerBytes) {
    throw new UsageError(`The text is over ${LIMITS.headerBytes / 1024} KiB. Paste the headers of one request.`);
  }
  const headers = new Map<string, string[]>();
  const add = (name: string, value: string): void => {
    const values = headers.get(name) ?? [];
    // The same line twice is a slip of the paste, or `curl -v` showing a header in two places.
    if (values.at(-1) !== value) values.push(value);
    headers.set(name, values);
  };
  for (const line of unfoldedLines(text)) {
    const [, name, value] = HEADER_LINE.exec(line) ?? [];
    const [, method, target] = REQUEST_LINE.exec(line) ?? [];
    if (method) {
      add(":method", method);
      add(":path", target);
    } else if (name) add(name.toLowerCase(), value);
  }
  const labels = headers.get("signature")?.map((value) => value.split("=", 1)[0]) ?? [];
  const isSeveral = (headers.get(":path")?.length ?? 0) > 1 || new Set(labels).size < labels.length;
  if (isSeveral) throw new UsageError("The text holds several requests. Paste one.");

  const first = (name: string): string | undefined => headers.get(name)?.[0];
  const path = first(":path");
  const host = first(":authority") ?? first("host");
  const scheme = first(":scheme") ?? (host?.endsWith(":80") ? "http" : "https");
  const address = url ?? (path?.startsWith("http") ? path : host && `${scheme}://${host}${path ?? "/"}`);
  if (!address) throw new UsageError("The request has no Host line. Add it, or give the URL that was requested.");
  const target = parseAddress(address);
  if (!target) throw new UsageError("The request's host and path do not make a web address.");

  // A signature covers only ASCII fields, and its verifier refuses a message that has any other.
  const fields = [...headers].flatMap(([name, values]) => values.map((value) => ({ name, value })))
    .filter(({ name, value }) => !name.startsWith(":") && /^[ -~]*$/.test(value));
  const targetUri = target.origin + target.pathname + target.search;
  return {
    message: { kind: "request", method: first(":method") ?? "GET", targetUri, fields },
    hasPath: (url ?? path) !== undefined,
  };
}

/** Without quoting marks and extra spaces. An indented line that is no header continues the one before it. */
function unfoldedLines(text: string): string[] {
  const lines: string[] = [];
  for (const raw of text.split(/\r\n?|\n/)) {
    const unquoted = raw.replace(/^\s*(> ?)+/, "").replace(/[“”]/g, '"');
    const line = unquoted.replace(/\s+/g, " ").trim();
    const continues = /^\s/.test(unquoted) && !HEADER_LINE.test(line) && !REQUEST_LINE.test(line);
    if (line !== "") lines.push(continues && lines.length > 0 ? `${lines.pop()} ${line}` : line);
  }
  return lines;
}
