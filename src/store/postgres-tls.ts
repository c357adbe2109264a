// `sslmode` and its companions, as libpq reads them: https://www.postgresql.org/docs/current/libpq-ssl.html
import type { EventEmitter } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import ipaddr from "ipaddr.js";
import { messageOf, UsageError } from "../core/errors.ts";

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
/** What `pg` takes besides, by the mode that does the same. */
const SYNONYMS: Record<string, string> = {
  "no-verify": "require",
  true: "verify-full",
  1: "verify-full",
  false: "disable",
  0: "disable",
};
const KEYS = ["ssl", "sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword", "sslcrl", "uselibpqcompat"];
const BINDINGS = ["disable", "prefer", "require"] as const;

export interface TlsPlan {
  /** The address without its TLS settings, which `pg` would read in its own way. */
  address: string;
  /** The ways to connect, in the order to try them. `false` is without TLS. */
  ways: (ConnectionOptions | false)[];
  channelBinding: typeof BINDINGS[number];
}

export function planTls(address: string): TlsPlan {
  const url = new URL(address);
  const given = Object.fromEntries(url.searchParams);
  const setting = (key: string): string | undefined =>
    given[key] || Deno.env.get(`PG${key.toUpperCase()}`) || undefined;
  for (const key of KEYS) if (key in given) url.searchParams.delete(key);

  const typedBinding = given.channel_binding ?? Deno.env.get("PGCHANNELBINDING") ?? "prefer";
  const channelBinding = BINDINGS.find((name) => name === typedBinding);
  if (!channelBinding) throw new UsageError(`The database's channel_binding must be one of ${BINDINGS.join(", ")}.`);
  const plan = (...ways: TlsPlan["ways"]): TlsPlan => ({ address: url.href, ways, channelBinding });

  const host = given.host || url.hostname || Deno.env.get("PGHOST") || "localhost";
  const trustsSystem = setting("sslrootcert") === "system";
  // libpq's own default would hand the password to whoever answers at that address.
  const usualMode = trustsSystem || !isOnThisMachine(host) ? "verify-full" : "prefer";
  const typed = given.sslmode ?? given.ssl ?? setting("sslmode") ?? usualMode;
  const mode = Object.hasOwn(SYNONYMS, typed) ? SYNONYMS[typed] : typed;
  if (!MODES.includes(mode)) throw new UsageError(`The database's sslmode must be one of ${MODES.join(", ")}.`);
  if (mode === "disable" || /^(\/|%2f)/i.test(host)) return plan(false);

  if (setting("sslcrl")) throw new UsageError("The database's sslcrl cannot be used: revocation is not checked.");
  const ca = trustsSystem ? undefined : readSetting("sslrootcert", setting("sslrootcert"), "root.crt");
  // Anyone can get a certificate from a public authority, so without the name it proves nothing.
  if (mode !== "verify-full" && (trustsSystem || mode === "verify-ca" && !ca)) {
    throw new UsageError(
      `With sslmode=${mode}, sslrootcert must be a file with the certificate of the server or of its authority. ` +
        "For a certificate from a public authority, use sslmode=verify-full.",
    );
  }
  const cert = readSetting("sslcert", setting("sslcert"), "postgresql.crt");
  const tls: ConnectionOptions = {
    ca,
    ...cert && { cert, key: readSetting("sslkey", setting("sslkey"), "postgresql.key"), passphrase: given.sslpassword },
    // Whatever the mode, a root certificate that is there is held to.
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...mode !== "verify-full" && { checkServerIdentity: () => undefined },
  };
  return mode === "allow" ? plan(false, tls) : mode === "prefer" ? plan(tls, false) : plan(tls);
}

function isOnThisMachine(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, "");
  return /^localhost$/i.test(host) || ipaddr.isValid(address) && ipaddr.process(address).range() === "loopback";
}

/** `pg` binds where it can, but would also send its password in any other way that it is asked to. */
export function insistOnChannelBinding(connection: EventEmitter & { stream: object }): void {
  const emit = connection.emit.bind(connection);
  let isProved = false;
  connection.emit = (event: string, ...values: { mechanisms?: string[] }[]): boolean => {
    isProved ||= event === "authenticationSASLFinal";
    const isUnbound = event === "authenticationSASL"
      ? !("encrypted" in connection.stream && values[0].mechanisms!.includes("SCRAM-SHA-256-PLUS"))
      : /^authentication\w+Password$/.test(event) || /^(authenticationOk|readyForQuery)$/.test(event) && !isProved;
    if (!isUnbound) return emit(event, ...values);
    return emit("error", new Error("channel_binding=require needs TLS and a SCRAM login, and this one lacks them"));
  };
}

/** The file that a setting names, or else the usual one if it is there. */
function readSetting(key: string, path: string | undefined, usualName: string): string | undefined {
  const usual = join(homedir(), ".postgresql", usualName);
  if (path === undefined && !existsSync(usual)) return undefined;
  let text: string;
  try {
    text = readFileSync(path ?? usual, "utf8");
  } catch (error) {
    throw new UsageError(`The database's ${key} cannot be read: ${messageOf(error)}`);
  }
  if (text.includes("-----BEGIN ")) return text;
  throw new UsageError(`The database's ${key}, ${path ?? usual}, is not a PEM file.`);
}

/** What to do about a certificate that was refused. */
export function tlsAdvice(code: string, message: string): string {
  if (/does not support SSL/.test(message)) return ". Turn TLS on there, or use sslmode=disable on a trusted network";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return ". Connect by a name that it holds, or use sslmode=verify-ca";
  return /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)
    ? ". Set sslrootcert to the certificate of the server or of its authority. sslmode=require alone checks none"
    : "";
}
