import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Range = [Address, number];

/** IANA's special-purpose registries. IPv6 outside `GLOBAL_UNICAST` is refused whole, so it is not listed. */
const SPECIAL: Range[] = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/4",
  "240.0.0.0/4",
  "2001::/23",
  "2001:db8::/32",
  "2002::/16",
  "3fff::/20",
].map((range) => ipaddr.parseCIDR(range));
const GLOBAL_UNICAST = ipaddr.parseCIDR("2000::/3");
const IPV4_MAPPED = ipaddr.parseCIDR("::ffff:0:0/96");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");

/** False for a private, loopback or other special address, and for text that is no address. */
export function isPublicAddress(ip: string): boolean {
  const written = parse(ip);
  if (!written) return false;
  const address = within(written, NAT64) ? lastFourBytes(written) : unmapped(written);
  return (address.kind() === "ipv4" || within(address, GLOBAL_UNICAST)) &&
    !SPECIAL.some((range) => within(address, range));
}

/** A bare address counts as a range of one. Text that is no address or range matches nothing. */
export function inRanges(ip: string, cidrs: readonly string[]): boolean {
  const address = parse(ip);
  return address !== undefined && cidrs.some((cidr) => {
    const range = parseRange(cidr);
    return range !== undefined && within(unmapped(address), range);
  });
}

/** The no-private promise. */
export function mayConnect(ip: string, allowPrivate: readonly string[]): boolean {
  return isPublicAddress(ip) || inRanges(ip, allowPrivate);
}

/** Whether two spellings, such as `::ffff:7f00:1` and `127.0.0.1`, name one address. */
export function sameAddress(a: string, b: string): boolean {
  return parse(b) !== undefined && inRanges(a, [b]);
}

/** `URL` writes an IPv6 host in brackets, and sockets want it without. */
export function withoutBrackets(host: string): string {
  return host.startsWith("[") && host.endsWith("]") ? host.slice(1, -1) : host;
}

function parse(text: string): Address | undefined {
  const ip = withoutBrackets(text.trim());
  if (!ip.includes(":")) return ipaddr.IPv4.isValidFourPartDecimal(ip) ? ipaddr.IPv4.parse(ip) : undefined;
  // ipaddr.js reads the obsolete `::1.2.3.4` as the mapped `::ffff:1.2.3.4`, which a socket does not.
  const explicit = /^::\d+\./.test(ip) ? `0${ip}` : ip;
  return ipaddr.IPv6.isValid(explicit) ? ipaddr.IPv6.parse(explicit) : undefined;
}

function parseRange(cidr: string): Range | undefined {
  const [, ip, prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(cidr.trim()) ?? [];
  const address = parse(ip ?? "");
  if (!address) return undefined;
  const width = address.kind() === "ipv4" ? 32 : 128;
  const bits = Number(prefix ?? width);
  if (bits > width) return undefined;
  return within(address, IPV4_MAPPED) && bits >= 96 ? [lastFourBytes(address), bits - 96] : [address, bits];
}

function within(address: Address, [network, bits]: Range): boolean {
  return address.kind() === network.kind() && address.match(network, bits);
}

function unmapped(address: Address): Address {
  return within(address, IPV4_MAPPED) ? lastFourBytes(address) : address;
}

function lastFourBytes(address: Address): Address {
  return new ipaddr.IPv4(address.toByteArray().slice(-4));
}
