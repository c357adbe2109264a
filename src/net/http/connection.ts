import type { Buffer } from "node:buffer";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers";
import { codeOf, messageOf, VisitError } from "../../core/errors.ts";
import { header, type HttpRequest, type HttpResponse, type ResponseHeaders } from "../../core/http.ts";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import { sameAddress } from "../addresses.ts";
import { BodyQueue } from "./body-queue.ts";
import { type Head, ResponseParser } from "./response-parser.ts";
import { certificateExpiry, openSocket, setReading, tlsFailure } from "./socket.ts";

/** Under Apache's 5 s. A request that crosses the server's close is lost, because nothing is ever resent. */
const IDLE_TIME = 4 * SECOND;
/** How long before the time in a server's `Keep-Alive` header we close first. */
const IDLE_MARGIN = 2 * SECOND;

/** Made once: with many sites most requests end in a close, and a stack trace costs more than the close does. */
const CLOSED = new VisitError("connection-failure", "the connection was closed");
const LEFT_UNREAD = new VisitError("cut-off", "the response was closed before its end");

type Endpoints = Pick<HttpResponse, "localAddress" | "remoteAddress" | "certificateExpiresAt">;

interface Owner {
  /** A response has arrived whole, and the connection can take another request. */
  onIdle(connection: Connection): void;
  onClose(connection: Connection): void;
}

/** The request in hand. */
interface Exchange {
  parser: ResponseParser;
  isSent: boolean;
  finish(failure?: VisitError): void;
}

/** One socket to one origin. It carries one request at a time, and closes for good after any failure. */
export class Connection {
  #socket?: Socket;
  #connecting?: AbortController;
  #endpoints: Endpoints = {};
  #exchange?: Exchange;
  #idleTimer?: ReturnType<typeof setTimeout>;
  #isClosed = false;

  constructor(readonly origin: string, private readonly owner: Owner) {}

  isTo(addresses: readonly string[]): boolean {
    const remote = this.#endpoints.remoteAddress ?? "";
    return addresses.some((address) => address === remote || sameAddress(address, remote));
  }

  get(request: HttpRequest, addresses: readonly string[]): Promise<HttpResponse> {
    const { signal } = request;
    return new Promise((resolve, reject) => {
      let body: BodyQueue | undefined;
      let idleTime = 0;
      const onHead = ({ status, headers }: Head): void => {
        const close = (): void => finish(LEFT_UNREAD);
        body = new BodyQueue({ setReading: (reading) => setReading(this.#socket!, reading), close }, signal);
        idleTime = idleTimeOf(headers);
        resolve({ status, headers, body, close, ...this.#endpoints });
      };
      const parser = new ResponseParser({ onHead, onData: (chunk) => body!.push(chunk) });
      const finish = (failure?: VisitError): void => {
        if (this.#exchange !== exchange) return;
        this.#exchange = undefined;
        signal.removeEventListener("abort", abort);
        const head = body ? undefined : parser.salvageHead();
        if (head) onHead(head);
        if (body) body.end(failure);
        else reject(failure);
        if (parser.isReusable && idleTime > 0) this.#rest(idleTime);
        else this.close();
      };
      const abort = (): void => finish(signal.reason);
      const exchange: Exchange = this.#exchange = { parser, isSent: false, finish };

      signal.addEventListener("abort", abort);
      clearTimeout(this.#idleTimer);
      this.#send(exchange, request, addresses).catch(finish);
    });
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    this.#connecting?.abort(CLOSED);
    this.#exchange?.finish(CLOSED);
    this.#socket?.destroy();
    this.owner.onClose(this);
  }

  async #send(exchange: Exchange, request: HttpRequest, addresses: readonly string[]): Promise<void> {
    const head = requestHead(request);
    // One turn of the event loop shows whether the server closed the idle socket while this process was busy.
    if (this.#socket) await new Promise((resolve) => setImmediate(resolve));
    if (!this.#socket && !this.#isClosed) await this.#connect(request.url, addresses);
    if (this.#isClosed) return void this.#socket?.destroy();
    exchange.isSent = true;
    this.#socket!.write(head, "latin1");
  }

  async #connect(url: URL, addresses: readonly string[]): Promise<void> {
    this.#connecting = new AbortController();
    const socket = this.#socket = await openSocket(url, addresses, this.#connecting.signal);
    this.#connecting = undefined;
    const { localAddress, remoteAddress } = socket;
    this.#endpoints = { localAddress, remoteAddress, certificateExpiresAt: certificateExpiry(socket) };
    socket.on("data", (bytes: Buffer) => this.#receive(socket, (parser) => parser.write(bytes)));
    socket.on("end", () => this.#receive(socket, (parser) => parser.end()));
    socket.on("error", (error) =>
      this.#receive(socket, (parser) => {
        // Under TLS 1.3, a server can turn the handshake down after we have taken it for complete.
        const isRefusal = codeOf(error).endsWith("CERTIFICATE_REQUIRED");
        throw isRefusal ? tlsFailure(url, error) : parser.failure(messageOf(error));
      }));
  }

  /** Hands what happened on the socket to the response's parser. */
  #receive(socket: Socket, step: (parser: ResponseParser) => void): void {
    const exchange = this.#exchange;
    if (socket !== this.#socket) return;
    if (!exchange) return this.close();
    if (!exchange.isSent) {
      // It is of no more use, and since nothing has been written to it, the request can go on a new one.
      this.#socket = undefined;
      return void socket.destroy();
    }
    try {
      step(exchange.parser);
    } catch (error) {
      return exchange.finish(error as VisitError);
    }
    if (exchange.parser.isComplete) exchange.finish();
  }

  #rest(idleTime: Milliseconds): void {
    this.#idleTimer = setTimeout(() => this.close(), idleTime);
    this.owner.onIdle(this);
  }
}

function requestHead({ url, headers }: HttpRequest): string {
  let head = `GET ${url.pathname}${url.search} HTTP/1.1\r\nhost: ${url.host}\r\nconnection: keep-alive\r\n`;
  for (const [name, value] of Object.entries(headers)) {
    if (/[^\t\x20-\x7e\x80-\xff]/.test(value)) {
      throw new VisitError("connection-failure", `the ${name} header holds a character that cannot be sent`);
    }
    head += `${name}: ${value}\r\n`;
  }
  return `${head}\r\n`;
}

function idleTimeOf(headers: ResponseHeaders): Milliseconds {
  const seconds = /\btimeout=(\d+)/i.exec(header(headers, "keep-alive") ?? "")?.[1];
  return seconds ? Math.min(Number(seconds) * SECOND - IDLE_MARGIN, IDLE_TIME) : IDLE_TIME;
}
