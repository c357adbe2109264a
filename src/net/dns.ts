import { Buffer } from "node:buffer";
import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { getServers } from "node:dns";
import { lookup } from "node:dns/promises";
import { connect, isIP } from "node:net";
import dnsPacket from "dns-packet";
import { LRUCache } from "lru-cache";
import { codeOf, messageOf, VisitError } from "../core/errors.ts";
import { type Milliseconds, MINUTE, SECOND } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { mayConnect, sameAddress, withoutBrackets } from "./addresses.ts";

type Network = Policy["network"];

const SYSTEM_TIMEOUT = 8 * SECOND;

const CAUSES = new Map([
  ["ENOTFOUND", "no such name is known, or it has no address"],
  ["ENODATA", "the name has no address"],
  ["EAI_AGAIN", "the name server failed, or did not answer"],
  ["SERVFAIL", "the name server failed, as it does for broken DNSSEC or a lapsed delegation"],
  ["REFUSED", "the name server refused to answer"],
]);

/** Gives a host's addresses, IPv4 first. Those that would break the no-private promise are left out. */
export function createHostResolver(network: Network): (host: string) => Promise<string[]> {
  const checked = new LRUCache<string, string[]>({ max: 5000, ttl: MINUTE, ttlResolution: 0 });
  return async (host: string): Promise<string[]> => {
    const known = checked.get(host);
    if (known) return known;
    const answers = await addressesOf(withoutBrackets(host), network);
    const addresses = answers.filter((address) => mayConnect(address, network.allow_private));
    if (addresses.length === 0) {
      const [refused] = answers;
      const subject = refused === withoutBrackets(host) ? `${refused} is` : `${host} is at ${refused},`;
      throw new VisitError(
        "private-address",
        `${subject} a private or special address; if the site is your own, list it in network.allow_private`,
      );
    }
    checked.set(host, addresses);
    return addresses;
  };
}

/** The name's TXT records, never from a cache. No such record gives `[]`; no usable answer throws `VisitError`. */
export function lookupTxt(name: string, { dns_servers }: Network): Promise<string[]> {
  return ask(name, () => askNameServers(name, "TXT", dns_servers.length > 0 ? dns_servers : getServers()));
}

async function addressesOf(host: string, { resolve, dns_servers }: Network): Promise<string[]> {
  if (isIP(host)) return [host];
  if (Object.hasOwn(resolve, host)) return [withoutBrackets(resolve[host])];
  const addresses = await ask(host, () => dns_servers.length > 0 ? askServers(host, dns_servers) : askSystem(host));
  if (addresses.length === 0) throw new VisitError("dns-failure", `${host} has no address in DNS`);
  return addresses;
}

async function askSystem(host: string): Promise<string[]> {
  const answers = await inTime(lookup(host, { all: true }), SYSTEM_TIMEOUT);
  return answers.toSorted((a, b) => a.family - b.family).map(({ address }) => address);
}

async function askServers(host: string, servers: string[]): Promise<string[]> {
  const answers = await Promise.allSettled([askNameServers(host, "A", servers), askNameServers(host, "AAAA", servers)]);
  // Some name servers fail on AAAA alone, so one family's answer is enough.
  const addresses = answers.flatMap((answer) => answer.status === "fulfilled" ? answer.value : []);
  const failure = answers.find((answer) => answer.status === "rejected");
  if (addresses.length === 0 && failure) throw failure.reason;
  return addresses;
}

async function ask(name: string, question: () => Promise<string[]>): Promise<string[]> {
  try {
    if (name.length > 254 || /[^.]{64}/.test(name)) throw new Error("the name is too long");
    return await question();
  } catch (error) {
    throw new VisitError("dns-failure", `the DNS look-up of ${name} failed: ${causeOf(error)}`);
  }
}

function causeOf(error: unknown): string {
  const code = codeOf(error) || messageOf(error);
  return CAUSES.has(code) ? `${CAUSES.get(code)} (${code})` : code;
}

type RecordType = "A" | "AAAA" | "TXT";

interface Server {
  host: string;
  port: number;
}

interface Reply {
  rcode: string;
  flag_tc: boolean;
  answers: { type: string; data: string | Uint8Array[] }[];
}

const ATTEMPT_TIMEOUT = 2 * SECOND;
const MAX_ATTEMPTS = 4;

/**
 * A name's records as text, from the first of `servers` (`ip` or `ip:port`) that knows. `[]` if there are none.
 * Deno's own resolver reports a failing server as "no such record", which would tell an owner that their proof is missing.
 */
export async function askNameServers(name: string, type: RecordType, servers: readonly string[]): Promise<string[]> {
  let failure: unknown = new Error("no name server is set");
  for (const server of [...servers, ...servers].slice(0, MAX_ATTEMPTS).map(parseServer)) {
    try {
      const query = {
        type: "query",
        id: randomInt(0x10000),
        flags: dnsPacket.RECURSION_DESIRED,
        questions: [{ name, type }],
      };
      let reply: Reply = dnsPacket.decode(await overUdp(dnsPacket.encode(query), server));
      if (reply.flag_tc) reply = dnsPacket.streamDecode(await overTcp(dnsPacket.streamEncode(query), server));
      if (reply.rcode !== "NOERROR" && reply.rcode !== "NXDOMAIN") throw new Error(reply.rcode);
      return reply.answers.filter((answer) => answer.type === type)
        .map(({ data }) => typeof data === "string" ? data : Buffer.concat(data).toString());
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

function parseServer(server: string): Server {
  const [, host = server, port = 53] = /^([\d.]+|\[.+\]):(\d+)$/.exec(server) ?? [];
  return { host: withoutBrackets(host), port: Number(port) };
}

function overUdp(query: Buffer, { host, port }: Server): Promise<Buffer> {
  const socket = createSocket(isIP(host) === 6 ? "udp6" : "udp4");
  return inTime(
    new Promise<Buffer>((resolve, reject) => {
      socket.on("error", reject).on("message", (reply, from) => {
        const echoesId = reply[0] === query[0] && reply[1] === query[1];
        if (echoesId && from.port === port && sameAddress(from.address, host)) resolve(reply);
      });
      socket.send(query, port, host, (error) => error && reject(error));
    }),
    ATTEMPT_TIMEOUT,
  ).finally(() => socket.close());
}

function overTcp(query: Buffer, server: Server): Promise<Buffer> {
  const socket = connect(server);
  return inTime(
    new Promise<Buffer>((resolve, reject) => {
      let reply = Buffer.alloc(0);
      socket.on("error", reject).on("data", (chunk: Buffer) => {
        reply = Buffer.concat([reply, chunk]);
        if (reply.length >= 2 && reply.length >= 2 + reply.readUInt16BE(0)) resolve(reply);
      });
      socket.write(query);
    }),
    ATTEMPT_TIMEOUT,
  ).finally(() => socket.destroy());
}

function inTime<T>(answer: Promise<T>, timeout: Milliseconds): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error("no answer in time")), timeout);
  return Promise.race([answer, late.promise]).finally(() => clearTimeout(timer));
}
