// Invariant: what a restart or a conflict has undone is tried again. An unusable server always shows as a FaultError.
import process from "node:process";
import type { PostgresPool, PostgresPoolClient } from "kysely";
// @ts-types="@types/pg"
import pg from "pg";
import type { Clock } from "../core/clock.ts";
import { FaultError, messageOf } from "../core/errors.ts";
import { SECOND } from "../core/time.ts";
import { DiskFullError } from "./engine.ts";
import { insistOnChannelBinding, planTls, tlsAdvice, type TlsPlan } from "./postgres-tls.ts";

/** Long enough for a server's restart. Nothing is admitted meanwhile. */
const OUTAGE_TIMEOUT_MS = 30 * SECOND;
/** By SQLSTATE: a lost connection, a shutdown, a full server, a deadlock or a long wait for a lock. */
const TRANSIENT = /^(08...|57P0[1235]|25P03|53300|40001|40P01|55P03)$/;
/** A bad login, a missing database or table, no rights, a full or damaged disk, a standby or a cancelled query. */
const LASTING = /^(28...|3D000|3F000|42P01|42501|53...|58...|XX...|25006|57014)$/;
const MOST_PREPARED = 400;
/** One for each of the committer's lanes, and one for reading. */
const MOST_CONNECTIONS = 5;
/** A query with subqueries for each of 1,000 sites looks so dear that the server would compile it, for 0.7 s each time. */
const FIRST_QUERY = "select pg_backend_pid() as pid, set_config('jit', 'off', false)";

class TransientFault extends FaultError {}

class Client extends pg.Client {
  /** The server's process, as the login named it. A pooler makes up its own. */
  declare processID: number;
  /** Behind a pooler the next transaction may get another connection, which lacks this one's prepared statements. */
  isPooled = false;

  constructor(private readonly config: pg.ClientConfig & { channelBinding?: TlsPlan["channelBinding"] } = {}) {
    super(config);
    // A connection that dies between queries reports it here. The next query fails too, and is handled there.
    this.on("error", () => {});
  }

  // @ts-expect-error The pool uses only the form with a callback.
  override connect(done: (error?: Error) => void): void {
    if (this.config.channelBinding === "require") insistOnChannelBinding(this.connection);
    super.connect().then(() => this.query(FIRST_QUERY)).then(({ rows: [{ pid }] }) => {
      this.isPooled = pid !== this.processID;
      done();
    }, (error) => {
      // `pg` leaves the socket open when it gives up a login from its own side, and the process then cannot end.
      this.connection.stream.destroy();
      done(error);
    });
  }
}

/** `pg`'s pool in the shape that Kysely's dialect expects. */
export class RetryingPool implements PostgresPool {
  readonly options = {};
  /** One for each way to connect that `sslmode` allows. The one that last worked is first. */
  #pools: pg.Pool[];
  readonly #names = new Map<string, string>();
  /** A server that has never answered is not waited for, since its address is probably wrong. */
  #downSince: number | undefined = -Infinity;

  constructor(address: string, private readonly label: string, private readonly clock: Clock) {
    const tls = planTls(address);
    this.#pools = tls.ways.map((ssl) =>
      new pg.Pool({
        Client: Client as unknown as typeof pg.Client,
        connectionString: tls.address,
        ssl,
        ...{ channelBinding: tls.channelBinding, enableChannelBinding: !!ssl && tls.channelBinding !== "disable" },
        pipeline: true,
        max: MOST_CONNECTIONS,
        keepAlive: true,
        connectionTimeoutMillis: 10 * SECOND,
        query_timeout: 120 * SECOND,
        application_name: "houseguest",
        types: { getTypeParser: (oid: number) => isWideNumber(oid) ? Number : pg.types.getTypeParser(oid) },
      })
    );
    for (const pool of this.#pools) pool.on("error", () => {});
  }

  /** Runs `attempt` again after each passing fault. One outage is waited out once, not once for each caller. */
  async withRetries<T>(attempt: () => Promise<T>): Promise<T> {
    for (let failingSince: number | undefined;;) {
      try {
        return await attempt();
      } catch (error) {
        const now = this.clock.monotonic();
        failingSince ??= now;
        if (!(error instanceof TransientFault) || now - (this.#downSince ?? failingSince) > OUTAGE_TIMEOUT_MS) {
          throw error;
        }
        await this.clock.sleep(50 + Math.random() * 250);
      }
    }
  }

  /**
   * A lone statement is retried here. One inside a transaction cannot be: the whole transaction has to run again.
   * There, statements may be sent without waiting for each other, and they run in the order that they were sent.
   */
  connect(): Promise<PostgresPoolClient> {
    let reaching: Promise<pg.PoolClient> | undefined;
    let client: pg.PoolClient | undefined;
    let inTransaction = false;
    /** Why the transaction is over. Nothing more is sent, since it would run outside it. */
    let ending: unknown;
    const release = (destroy?: boolean): void => {
      if (inTransaction) ending ??= new Error("A statement was sent after its transaction had ended.");
      reaching = client = void client?.release(destroy);
    };
    const send = async (text: string, values: unknown[]): Promise<pg.QueryResult> => {
      try {
        if (ending) throw ending;
        const reached = await (reaching ??= this.#reach().then((reached) => client = reached));
        if (ending) throw ending;
        sendTogether(reached);
        const name = (reached as unknown as Client).isPooled ? undefined : this.#nameFor(text, values);
        const result = await reached.query({ text, values, name });
        // The server answers a commit behind a failed statement with a rollback, and no error.
        if (ending) throw ending;
        return result;
      } catch (error) {
        if (ending) throw ending;
        const fault = this.#faultOf(error);
        // The statements behind it fail too, and `pg` may then be wrong about which have been prepared.
        if (inTransaction) ending = fault ?? error;
        if (fault || inTransaction) release(true);
        throw fault ?? error;
      }
    };
    const query = (text: string, values: unknown[]): Promise<Pick<pg.QueryResult, "command">> => {
      inTransaction ||= /^(begin|start transaction)/.test(text);
      if (!inTransaction) return this.withRetries(() => send(text, values));
      // Hanging up has rolled it back already.
      return text === "rollback" && ending ? Promise.resolve({ command: "ROLLBACK" }) : send(text, values);
    };
    return Promise.resolve({ query, release } as unknown as PostgresPoolClient);
  }

  async end(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }

  async #reach(): Promise<pg.PoolClient> {
    const failures: unknown[] = [];
    for (const pool of this.#pools) {
      try {
        const client = await pool.connect();
        this.#downSince = undefined;
        this.#pools = [...new Set([pool, ...this.#pools])];
        return client;
      } catch (error) {
        failures.push(error);
        if (!mayBeAboutTls(error)) break;
      }
    }
    this.#downSince ??= this.clock.monotonic();
    // That the server has no TLS, or insists on it, only says why the other way was tried.
    throw failures.find((error) => !/does not support SSL|no encryption|SSL off/.test(messageOf(error))) ??
      failures.at(-1);
  }

  /** A named statement is parsed once for each connection. One that holds a long list would hardly be used again. */
  #nameFor(text: string, values: unknown[]): string | undefined {
    if (
      !this.#names.has(text) && this.#names.size < MOST_PREPARED && values.length <= 40 && !text.startsWith("begin")
    ) {
      this.#names.set(text, `s${this.#names.size}`);
    }
    return this.#names.get(text);
  }

  /** Undefined for a mistake in the statement itself. The message is built anew, so that no setting comes with it. */
  #faultOf(error: unknown): FaultError | undefined {
    const { code = "" } = error as { code?: string };
    const cause = /password must be a string/.test(messageOf(error))
      ? "it wants a password. Give one in the URL or in PGPASSWORD"
      : (messageOf(error) || code) + tlsAdvice(code, messageOf(error));
    const message = `The database ${this.label} cannot be used: ${cause}.`;
    if (!(error instanceof pg.DatabaseError) || TRANSIENT.test(code)) return new TransientFault(message);
    if (code === "53100") return new DiskFullError(message);
    return LASTING.test(code) ? new FaultError(message) : undefined;
  }
}

/** Holds back what is written until all that is ready to run has run, so that it leaves in one packet. */
function sendTogether({ connection: { stream } }: pg.PoolClient): void {
  if (stream.writableCorked) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}

/** Whether the server is there, and might take the same login with or without TLS. 28000 is pg_hba.conf's refusal. */
function mayBeAboutTls(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return error.code === "28000";
  return !/^(E[A-Z]+|EAI_\w+)$/.test((error as { code?: string }).code ?? "") &&
    !/timeout|terminated|password/.test(messageOf(error));
}

/** `pg` gives these as strings. Ours are times and counts, which all fit a number. */
function isWideNumber(oid: number): boolean {
  return oid === pg.types.builtins.INT8 || oid === pg.types.builtins.NUMERIC;
}
