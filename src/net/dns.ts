import { lookup, Resolver } from "node:dns/promises";
import { isIP } from "node:net";
import { LRUCache } from "lru-cache";
import { codeOf } from "./error-code.ts";
import { messageOf, VisitError } from "../model/errors.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Policy } from "../policy/policy.ts";
import { mayConnect, withoutBrackets } from "./addresses.ts";

type Network = Policy["network"];

const LOOKUP_TIMEOUT = 8 * SECOND;
const NO_SUCH_RECORD = ["ENOTFOUND", "ENODATA"];

/** Gives a host's addresses, IPv4 first. One address that breaks the no-private promise refuses the whole host. */
export function createHostResolver(network: Network): (host: string) => Promise<string[]> {
  const checked = new LRUCache<string, string[]>({ max: 5000, ttl: MINUTE, ttlResolution: 0 });
  return async (host: string): Promise<string[]> => {
    const known = checked.get(host);
    if (known) return known;
    const addresses = await addressesOf(withoutBrackets(host), network);
    const refused = addresses.find((address) => !mayConnect(address, network.allow_private));
    if (refused !== undefined) {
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
export async function lookupTxt(name: string, network: Network): Promise<string[]> {
  const records = await ask(name, () => orNone(resolverFor(network).resolveTxt(absolute(name))));
  return records.map((chunks) => chunks.join(""));
}

async function addressesOf(host: string, network: Network): Promise<string[]> {
  if (isIP(host)) return [host];
  if (Object.hasOwn(network.resolve, host)) return [withoutBrackets(network.resolve[host])];
  const addresses = await ask(host, () => network.dns_servers.length ? askServers(host, network) : askSystem(host));
  if (addresses.length === 0) throw new VisitError("dns-failure", `${host} has no address in DNS`);
  return addresses;
}

async function askSystem(host: string): Promise<string[]> {
  const answers = await orNone(lookup(host, { all: true }));
  return answers.toSorted((a, b) => a.family - b.family).map(({ address }) => address);
}

async function askServers(host: string, network: Network): Promise<string[]> {
  const resolver = resolverFor(network);
  const answers = await Promise.allSettled([
    orNone(resolver.resolve4(absolute(host))),
    orNone(resolver.resolve6(absolute(host))),
  ]);
  // Some name servers fail on AAAA alone, so one family's answer is enough.
  const addresses = answers.flatMap((answer) => answer.status === "fulfilled" ? answer.value : []);
  const failure = answers.find((answer) => answer.status === "rejected");
  if (addresses.length === 0 && failure) throw failure.reason;
  return addresses;
}

function resolverFor({ dns_servers }: Network): Resolver {
  const resolver = new Resolver({ timeout: 2 * SECOND, tries: 2 });
  if (dns_servers.length > 0) resolver.setServers(dns_servers);
  return resolver;
}

/** The final dot keeps this machine's search domains off the name. */
function absolute(name: string): string {
  return name.endsWith(".") ? name : `${name}.`;
}

async function orNone<T>(records: Promise<T[]>): Promise<T[]> {
  try {
    return await records;
  } catch (error) {
    if (NO_SUCH_RECORD.includes(codeOf(error))) return [];
    throw error;
  }
}

async function ask<T>(name: string, question: () => Promise<T>): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error("no answer in time")), LOOKUP_TIMEOUT);
  try {
    return await Promise.race([question(), late.promise]);
  } catch (error) {
    throw new VisitError("dns-failure", `the DNS look-up of ${name} failed: ${codeOf(error) || messageOf(error)}`);
  } finally {
    clearTimeout(timer);
  }
}
