import { Buffer } from "node:buffer";
import { createSocket } from "node:dgram";
import ipaddr from "ipaddr.js";

const TYPES = { 1: "A", 16: "TXT", 28: "AAAA" } as const;
type RecordType = typeof TYPES[keyof typeof TYPES];

/** `fail` answers SERVFAIL, to every question or to one type. */
export type DnsRecords = Record<string, Partial<Record<RecordType, string[]>> & { fail?: true | RecordType }>;

/**
 * A name server on loopback. Put `address` in `network.dns_servers`, and change `records` at any time:
 * `dns.records["shop.test"] = { A: ["127.0.0.2"], TXT: ["hello"] }`. Any other name is NXDOMAIN.
 */
export async function startDnsServer(records: DnsRecords = {}) {
  const questions: { name: string; type?: RecordType }[] = [];
  const socket = createSocket("udp4");
  socket.on("message", (query, from) => {
    const labels = [];
    let at = 12;
    for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
    const name = labels.join(".").toLowerCase();
    const code = query.readUInt16BE(at + 1);
    const type: RecordType | undefined = TYPES[code as keyof typeof TYPES];
    questions.push({ name, type });

    const entry = records[name];
    const status = !entry ? 3 : entry.fail && (entry.fail === true || entry.fail === type) ? 2 : 0;
    const answers = (status === 0 ? entry[type] ?? [] : []).map((value) => {
      const data = type === "TXT" ? textData(value) : Buffer.from(ipaddr.parse(value).toByteArray());
      return Buffer.concat([words(0xc00c, code, 1, 0, 0, data.length), data]);
    });
    const head = words(query.readUInt16BE(0), 0x8580 | status, 1, answers.length, 0, 0);
    socket.send(Buffer.concat([head, query.subarray(12, at + 5), ...answers]), from.port, from.address);
  });
  await new Promise<void>((resolve) => socket.bind(0, "127.0.0.1", resolve));
  const close = () => new Promise<void>((resolve) => socket.close(resolve));
  return { address: `127.0.0.1:${socket.address().port}`, records, questions, close, [Symbol.asyncDispose]: close };
}

function words(...values: number[]) {
  return Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
}

function textData(text: string) {
  const chunks = text.match(/.{1,255}/gs) ?? [""];
  return Buffer.concat(chunks.map((chunk) => Buffer.from([chunk.length, ...Buffer.from(chunk, "latin1")])));
}
