// A Worker's entry point: it reads the pages that `PageWorker` sends it.
import { type Failure, messageOf, VisitError } from "../model/errors.ts";
import type { Outline } from "../parse/outline.ts";
import { type PageJob, PageReading, type Yielded } from "./page-reading.ts";

/** The next bytes of a page. The first message has its job. One without bytes drops the page. */
export interface WorkerRequest {
  id: number;
  job?: PageJob;
  bytes?: Uint8Array;
  last?: boolean;
}

export interface WorkerReply {
  id: number;
  failure?: { failure: Failure; message: string };
  /** A `ReadPage` as JSON, which crosses faster than its objects would. */
  json?: string;
  copy?: Uint8Array;
}

export type ReadPage = { hash: string; outline: Outline } & Pick<Yielded, "extraction">;

const readings = new Map<number, PageReading>();
const port = self as unknown as MessagePort;

function answer({ id, job, bytes, last }: WorkerRequest): WorkerReply {
  const reading = job ? new PageReading(job) : readings.get(id)!;
  readings.delete(id);
  if (!bytes) return { id };
  try {
    reading.write(bytes);
    if (!last) {
      readings.set(id, reading);
      return { id };
    }
    const { hash, outline, extract } = reading.end();
    const { extraction, copy } = extract();
    return { id, json: JSON.stringify({ hash, outline, extraction } satisfies ReadPage), copy };
  } catch (error) {
    return {
      id,
      failure: { failure: error instanceof VisitError ? error.failure : "unreadable", message: messageOf(error) },
    };
  }
}

// The first message is the shared count of the bytes that are waiting here.
port.onmessage = ({ data: backlog }: MessageEvent<Int32Array>): void => {
  port.onmessage = ({ data }: MessageEvent<WorkerRequest>): void => {
    const size = data.bytes?.length ?? 0;
    port.postMessage(answer(data));
    Atomics.sub(backlog, 0, size);
  };
};
port.postMessage({ id: 0 } satisfies WorkerReply);
