import { connect as connectTcp, isIP, type Socket } from "node:net";
import { connect as connectTls, type ConnectionOptions, type DetailedPeerCertificate, TLSSocket } from "node:tls";
import { codeOf, messageOf, VisitError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { withoutBrackets } from "../addresses.ts";
import { isVague, tlsFault } from "./tls-faults.ts";

/** How long an address has to itself before the next is tried beside it (RFC 8305 §5). */
const NEXT_ADDRESS_AFTER_MS = 2 * SECOND;
const INSPECTION_TIMEOUT_MS = 5 * SECOND;

/** So high that a socket never stops reading by itself: see `setReading`. */
const highWaterMark = 64 * 1024 * 1024;

interface SocketInternals {
  _handle?: { readStart(): void; readStop(): void } | null;
}

interface Miss {
  address: string;
  error: Error;
  /** The address accepted the connection, so it was TLS that failed. */
  wasAccepted: boolean;
}

/** Connects to the first of `addresses` that works, which for HTTPS includes proving that it is the URL's host. */
export async function openSocket(url: URL, addresses: readonly string[], signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  const result = await firstReady(url, addresses, signal);
  if (!Array.isArray(result)) return result.setNoDelay(true);
  // The first says most: a later address is often IPv6, for which this machine may just have no route.
  const miss = result.find(({ wasAccepted }) => wasAccepted) ?? result.at(0);
  if (!miss) throw new VisitError("connection-failure", `${url.host} has no address to connect to`);
  const { address, error, wasAccepted } = miss;
  if (!wasAccepted) {
    const cause = codeOf(error) || messageOf(error);
    throw new VisitError("connection-failure", `cannot connect to ${url.host} at ${address}: ${cause}`);
  }
  throw tlsFailure(url, error, isVague(error) ? await rejectedCertificate(url, address, signal) : undefined);
}

export function tlsFailure(url: URL, error: Error, certificate?: DetailedPeerCertificate): VisitError {
  return new VisitError("tls-failure", `TLS with ${url.host} failed: ${tlsFault(error, certificate)}`);
}

/**
 * Backpressure. In Deno 2.9, a TLS socket that stops itself in the middle of a read never reports the peer's close,
 * so a large body that ends with its connection would hang. Stopping it a moment later loses nothing, though that read
 * may go on for up to 2 MiB.
 */
export function setReading(socket: Socket, reading: boolean): void {
  const apply = (): void => {
    if (!socket.destroyed) (socket as SocketInternals)._handle?.[reading ? "readStart" : "readStop"]();
  };
  if (!reading && !(socket instanceof TLSSocket)) apply();
  queueMicrotask(apply);
}

export function certificateExpiry(socket: Socket): number | undefined {
  if (!(socket instanceof TLSSocket)) return undefined;
  return Date.parse(socket.getPeerCertificate()?.valid_to) || undefined;
}

/** A socket that is ready for a request, or why each address gave none. */
function firstReady(url: URL, addresses: readonly string[], signal: AbortSignal): Promise<Socket | Miss[]> {
  const secure = url.protocol === "https:";
  const pending = new Set<Socket>();
  const misses: Miss[] = [];
  let tried = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  return new Promise((resolve, reject) => {
    function stop(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      for (const socket of pending) socket.destroy();
      pending.clear();
    }
    function abort(): void {
      stop();
      reject(signal.reason);
    }
    function tryNext(): void {
      clearTimeout(timer);
      if (tried === addresses.length) {
        if (pending.size > 0) return;
        stop();
        return resolve(misses.filter(Boolean));
      }
      const index = tried++;
      const address = addresses[index];
      const socket = secure ? connectTls(tlsTarget(url, address)) : connectTcp(target(url, address));
      let wasAccepted = false;
      pending.add(socket);
      if (tried < addresses.length) timer = setTimeout(tryNext, NEXT_ADDRESS_AFTER_MS);
      socket.on("error", (error) => {
        if (!pending.delete(socket)) return;
        socket.destroy();
        misses[index] = { address, error, wasAccepted };
        tryNext();
      });
      if (secure) socket.once("connect", () => wasAccepted = true);
      socket.once(secure ? "secureConnect" : "connect", () => {
        if (!pending.delete(socket)) return;
        stop();
        resolve(socket);
      });
    }
    signal.addEventListener("abort", abort);
    tryNext();
  });
}

/**
 * Deno keeps a certificate that it has rejected to itself, so it takes a second handshake to say what is wrong with
 * it. That socket never leaves this function, and nothing is written to it.
 */
async function rejectedCertificate(
  url: URL,
  address: string,
  signal: AbortSignal,
): Promise<DetailedPeerCertificate | undefined> {
  const socket = connectTls({ ...tlsTarget(url, address), rejectUnauthorized: false });
  const { promise, resolve } = Promise.withResolvers<DetailedPeerCertificate | undefined>();
  const giveUp = (): void => resolve(undefined);
  const timer = setTimeout(giveUp, INSPECTION_TIMEOUT_MS);
  signal.addEventListener("abort", giveUp);
  socket.on("error", giveUp).once("secureConnect", () => resolve(socket.getPeerCertificate(true)));
  const certificate = await promise;
  clearTimeout(timer);
  signal.removeEventListener("abort", giveUp);
  socket.destroy();
  return certificate?.valid_to ? certificate : undefined;
}

function target(url: URL, address: string): { host: string; port: number; highWaterMark: number } {
  return { host: address, port: Number(url.port || (url.protocol === "https:" ? 443 : 80)), highWaterMark };
}

function tlsTarget(url: URL, address: string): ConnectionOptions {
  const name = withoutBrackets(url.hostname).replace(/\.$/, "");
  // RFC 6066 §3: SNI carries no address. Without it, the certificate is checked against the address.
  const servername = isIP(name) ? undefined : name;
  return { ...target(url, address), servername, rejectUnauthorized: true, ALPNProtocols: ["http/1.1"] };
}
