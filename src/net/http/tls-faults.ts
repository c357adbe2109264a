// Why HTTPS failed, in words for the site's owner.
import type { DetailedPeerCertificate } from "node:tls";
import { codeOf, messageOf } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";

/** A failure's detail holds its `cause` word for word, which is how `fixForTls` finds it again. */
const FAULTS = {
  expired: {
    cause: "its certificate has expired",
    fix: "Renew the certificate, and check that automatic renewal works.",
  },
  expiredIssuer: {
    cause: "an intermediate certificate in its chain has expired",
    fix: "Serve the authority's current chain (fullchain.pem) with the certificate.",
  },
  early: {
    cause: "its certificate is not valid yet",
    fix: "Serve the previous certificate until then. If that time has passed, the crawler's clock is slow.",
  },
  otherName: {
    cause: "its certificate is for another name",
    fix: "Get a certificate that lists this host's name, or point the name at the server that has one.",
  },
  selfSigned: {
    cause: "its certificate is self-signed",
    fix: "Get a certificate from a public authority, such as Let's Encrypt.",
  },
  noIntermediate: {
    cause: "its chain is incomplete: the server sends no intermediate certificate",
    fix: "Serve the full chain (fullchain.pem): the certificate, then its issuer's intermediate certificate. " +
      "Browsers make up for a missing one, but most other programs do not.",
  },
  untrusted: {
    cause: "its certificate does not lead to a trusted authority",
    fix: "Serve the full chain of a public authority. A company's own authority must be trusted by the crawler.",
  },
  ciphers: {
    cause: "the server accepts none of our cipher suites",
    fix: "Enable TLS 1.3, or ECDHE with AES-GCM on TLS 1.2, and check that HTTPS is set up for this host's name.",
  },
  oldVersion: {
    cause: "the server offers only protocol versions older than TLS 1.2",
    fix: "Enable TLS 1.2 or 1.3.",
  },
  unknownName: {
    cause: "the server has no HTTPS set up for this name",
    fix: "Add this host's name to the server or CDN, with a certificate for it.",
  },
  clientCertificate: {
    cause: "the server demands a client certificate",
    fix: "Ask for client certificates only on the parts of the site that are not public.",
  },
  noHttp1: { cause: "the server does not offer HTTP/1.1", fix: "Offer HTTP/1.1 beside HTTP/2." },
  notTls: { cause: "the port does not speak TLS", fix: "Turn on HTTPS for this port, or link to the site with http." },
  hungUp: {
    cause: "the server hung up during the handshake",
    fix: "Check that HTTPS is set up for this host's name, with TLS 1.3 or with ECDHE and AES-GCM cipher suites.",
  },
} as const;

const BY_CODE: [RegExp, string][] = [
  [/CERT_HAS_EXPIRED/, FAULTS.expired.cause],
  [/CERT_NOT_YET_VALID/, FAULTS.early.cause],
  [/DEPTH_ZERO_SELF_SIGNED/, FAULTS.selfSigned.cause],
  [/SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(?:VERIFY|GET_ISSUER)/, FAULTS.untrusted.cause],
  [/HANDSHAKE_FAILURE|INSUFFICIENT_SECURITY/, `${FAULTS.ciphers.cause}, as when it has only old CBC or RSA ones`],
  [/PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL|ServerDoesNotSupportTls12/, FAULTS.oldVersion.cause],
  [/UNRECOGNI[SZ]ED_?NAME|ALERT_INTERNAL_ERROR/i, FAULTS.unknownName.cause],
  [/CERTIFICATE_REQUIRED/, FAULTS.clientCertificate.cause],
  [/NO_APPLICATION_PROTOCOL/, FAULTS.noHttp1.cause],
  [/WRONG_VERSION_NUMBER/, FAULTS.notTls.cause],
  [/ECONNRESET|EPIPE/, `${FAULTS.hungUp.cause}, as some do that accept none of our cipher suites`],
];

/** Deno gives this one code for a missing intermediate, an unknown authority and a date out of range alike. */
export function isVague(error: unknown): boolean {
  return codeOf(error) === "UNABLE_TO_VERIFY_LEAF_SIGNATURE";
}

/** `certificate` is what the server presents, if the error alone does not say enough. */
export function tlsFault(error: unknown, certificate?: DetailedPeerCertificate, now: number = Date.now()): string {
  if (certificate) return certificateFault(certificate, now);
  if (codeOf(error) === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const { subjectaltname, subject } = (error as { cert?: DetailedPeerCertificate }).cert ?? {};
    return `${FAULTS.otherName.cause} (${quoted(subjectaltname?.replaceAll("DNS:", "") ?? subject?.CN)})`;
  }
  return BY_CODE.find(([code]) => code.test(`${codeOf(error)} ${messageOf(error)}`))?.[1] ?? messageOf(error);
}

/** What the owner should do about a failure that `tlsFault` has described. */
export function fixForTls(detail: string): string | undefined {
  return Object.values(FAULTS).find(({ cause }) => detail.includes(cause))?.fix;
}

function certificateFault(leaf: DetailedPeerCertificate, now: number): string {
  const [from, to] = [Date.parse(leaf.valid_from), Date.parse(leaf.valid_to)];
  if (to < now) return `${FAULTS.expired.cause}, at ${isoTime(to)}`;
  if (from > now) return `${FAULTS.early.cause}, not until ${isoTime(from)}`;
  const chain = new Set([leaf]);
  for (const { issuerCertificate } of chain) if (issuerCertificate?.valid_to) chain.add(issuerCertificate);
  if ([...chain].some(({ valid_to }) => Date.parse(valid_to) < now)) return FAULTS.expiredIssuer.cause;
  const issuer = quoted([...chain].at(-1)!.issuer?.CN);
  if (chain.size > 1) return `${FAULTS.untrusted.cause}: its chain ends at ${issuer}`;
  // Public authorities never sign with their roots, and say in each certificate where its intermediate is.
  const doubt = leaf.infoAccess?.["CA Issuers - URI"] ? "" : ", unless that is a private authority, not trusted here";
  return `${FAULTS.noIntermediate.cause} for its issuer, ${issuer}${doubt}`;
}

function quoted(name: string | string[] | undefined): string {
  return printable(String(name ?? "no name").slice(0, 100));
}
