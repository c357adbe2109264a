import { domainToUnicode } from "node:url";
import { getDomain, parse } from "tldts";

const WITH_PRIVATE_SUFFIXES = { allowPrivateDomains: true, extractHostname: false, validateHostname: false };

/** The registrable domain, private suffixes included. An IP literal or a single label is its own site. */
export function siteOf(host: string): string {
  return isIpLiteral(host) ? host : getDomain(host, WITH_PRIVATE_SUFFIXES) ?? host;
}

/** For hosts as `URL` writes them, where IPv6 is in brackets. */
export function isIpLiteral(host: string): boolean {
  return host.startsWith("[") || /^\d+\.\d+\.\d+\.\d+$/.test(host);
}

/** `co.uk`, `com` or `github.io`: a name under which strangers register their own. */
export function isPublicSuffix(host: string): boolean {
  return !isIpLiteral(host) && parse(host, WITH_PRIVATE_SUFFIXES).publicSuffix === host;
}

/** `com` or `uk`, as against a word that merely has no dot in it. */
export function isTopLevelDomain(name: string): boolean {
  return parse(`a.${name}`).isIcann === true;
}

/** An international name as its owner writes it, beside the ASCII form, which a look-alike cannot imitate. */
export function shownHost(host: string): string {
  const own = host.includes("xn--") && domainToUnicode(host);
  return own && own !== host ? `${own} (${host})` : host;
}

/** The one name for a www/apex pair. */
export function withoutWww(host: string): string {
  return host.startsWith("www.") && !isPublicSuffix(host.slice(4)) ? host.slice(4) : host;
}

/** The other half of a www/apex pair, if the host is one. */
export function twinOf(host: string): string | undefined {
  if (isIpLiteral(host)) return undefined;
  if (host.startsWith("www.")) return isPublicSuffix(host.slice(4)) ? undefined : host.slice(4);
  return `www.${host}`;
}

/** `a.b.example` gives itself, `b.example` and `example`: every name whose opt-out would cover it. */
export function hostAndParents(host: string): string[] {
  if (isIpLiteral(host)) return [host];
  const labels = host.split(".");
  return labels.map((_, index) => labels.slice(index).join("."));
}

/** A web address as people type it: a bare host means HTTPS. Undefined when it is not one. */
export function parseAddress(text: string): URL | undefined {
  const typed = text.trim();
  if (/\s/.test(typed.split(/(?<!\/|:)\/|\?|#/)[0])) return undefined;
  const url = URL.parse(
    /^[a-z][a-z0-9+.-]*:(?!\d+(\/|$))/i.test(typed) ? typed : `https://${typed.replace(/^\/\//, "")}`,
  );
  if (!url || (url.protocol !== "http:" && url.protocol !== "https:") || url.username || url.password) return undefined;
  const host = url.hostname.replace(/\.$/, "");
  const isName = host.length <= 253 && host.split(".").every((label) => /^[a-z0-9_][a-z0-9_-]{0,62}$/.test(label));
  // URL reads "42" as the address 0.0.0.42, which is never what a person meant.
  if (isIpLiteral(host) ? /^[\d.]+$/.test(typed) && typed !== host : !isName) return undefined;
  url.hostname = host;
  return url;
}

/** The host in whatever people paste: a full URL, capitals, a trailing dot, an international name. */
export function parseHost(text: string): string | undefined {
  return parseAddress(text)?.hostname;
}

/** Two pasted addresses can parse as one, with the second in the first's path. A query may well hold another. */
export function holdsSeveralAddresses(text: string): boolean {
  // Within a path, a comma parts two addresses only if the second plainly starts one.
  const [first, ...rest] = text.trim().slice(0, 4096)
    .split(/[,;|]*\s[\s,;|]*|(?<!\w\/\S*)[,;|]+|[,;|]+(?=https?:|www\.)/i);
  const isAddress = (word: string): boolean =>
    /^(?:https?:\/\/|(?:[\p{L}\d-]+\.)+(?!html?$|php$|aspx?$|pdf$)\p{L}{2,}(?:[/:]|$))/iu.test(word);
  return isAddress(first) && rest.some(isAddress) || /.https?:\/\//i.test(first.split(/[?#]/)[0]);
}
