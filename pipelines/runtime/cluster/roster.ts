/**
 * The cluster's PostgreSQL database: who is in the cluster, and which run has leased which worker. A member is alive
 * while its connection holds an advisory lock, so a killed worker is missed at once. A suspended one keeps that lock,
 * so each worker also has a deadline on the server's clock, which its heartbeat moves forward. Past that deadline it is
 * silent. The database's password reaches no message, child process or process list.
 */
import { randomInt, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { MessageStorage } from "@effect/cluster/MessageStorage";
import * as ShardingConfig from "@effect/cluster/ShardingConfig";
import * as SqlMessageStorage from "@effect/cluster/SqlMessageStorage";
import * as SqlClient from "@effect/sql/SqlClient";
import { SqlError } from "@effect/sql/SqlError";
import * as PgClient from "@effect/sql-pg/PgClient";
import { Cause, Context, Effect, Fiber, Layer, Predicate, Redacted, Schedule, Schema, type Scope } from "effect";
import { InputError } from "../../../schemas/input-error.js";
import { messageOf } from "../../../schemas/message.js";
import { decodeText, fileError } from "../../../text/lines.js";
import { ClusterError } from "../runtime.js";

/** Wrong password, unknown user, unknown database. */
const REFUSALS = ["28P01", "28000", "3D000"];

const malformed = new InputError({
  reason: "--cluster takes postgres://USER@HOST:PORT/DATABASE; percent-encode any / ? # or % in a password",
});

/** A server with several addresses fails with an empty message, and the reasons in a list. */
export const databaseFault = (error: unknown): string => {
  const cause = error instanceof SqlError ? error.cause : error;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
};

const passwordOutsideUrl: Effect.Effect<string | undefined, InputError> = Effect.gen(function* () {
  const { PGPASSWORD, RECALLGATE_PASSWORD_FILE: path } = process.env;
  // Daemons and outside backends inherit the environment.
  delete process.env.PGPASSWORD;
  delete process.env.RECALLGATE_PASSWORD_FILE;
  if (!path) return PGPASSWORD;
  const bytes = yield* Effect.tryPromise({ try: () => readFile(path), catch: (cause) => fileError(path, cause) });
  return (yield* decodeText(bytes, { path })).replace(/[\r\n]+$/, "");
});

/** The address in full, with the password wherever that came from. */
export const databaseUrl = (given: Redacted.Redacted): Effect.Effect<URL, InputError> =>
  Effect.gen(function* () {
    const url = yield* Effect.try({ try: () => new URL(Redacted.value(given).trim()), catch: () => malformed });
    // An @ after the host is the end of a password whose start was taken for the host.
    const misread = `${url.pathname}${url.hash}${[...url.searchParams.keys()]}`.includes("@");
    if (misread || !/^postgres(ql)?:$/.test(url.protocol)) return yield* malformed;
    const inUrl = yield* Effect.try({
      try: () => url.searchParams.get("password") ?? decodeURIComponent(url.password),
      catch: () => malformed,
    });
    // This overwrites the command line that `ps` shows.
    if (inUrl) process.title = `recallgate ${process.argv[2]}`;
    const outside = yield* passwordOutsideUrl;
    if (!inUrl && outside) url.searchParams.set("password", outside);
    return url;
  });

export const connectTo = (url: URL): Effect.Effect<SqlClient.SqlClient, ClusterError | InputError, Scope.Scope> =>
  Effect.gen(function* () {
    const client = PgClient.layer({
      url: Redacted.make(url.href),
      applicationName: "recallgate",
      maxConnections: 5,
      connectTimeout: "20 seconds",
    });
    const services = yield* Effect.catchAllCause(Layer.build(client), (cause) => {
      const error = Cause.squash(cause);
      const fault = databaseFault(error);
      const unasked = fault.includes("password must be a string");
      const reason = `cannot use the cluster's database at ${url.host}: ${
        unasked ? "it asks for a password; set PGPASSWORD or RECALLGATE_PASSWORD_FILE" : fault
      }`;
      const code = error instanceof SqlError && Predicate.hasProperty(error.cause, "code") ? error.cause.code : "";
      return Effect.fail(
        unasked || REFUSALS.includes(String(code)) ? new InputError({ reason }) : new ClusterError({ message: reason }),
      );
    });
    return Context.get(services, SqlClient.SqlClient);
  });

/** The first half of every advisory lock's key: "rgat" in ASCII. The second is a member's id, or 0 for the set-up. */
const LOCKS = 0x72676174;

/** The server gives up on a machine that has vanished after about half a minute. */
const SESSION = `SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4`;

/** A member that is suspended while it sets up the tables keeps the lock for that. */
const LOCK_WAIT = "SET lock_timeout = '30s'";

/** The 1 is the version of the tables. */
const PREFIX = "recallgate1";

const WorkerOffer = Schema.Struct({
  name: Schema.String,
  /** The fingerprint of its code. */
  code: Schema.String,
  machine: Schema.String,
  benchmarkHost: Schema.Boolean,
  host: Schema.String,
  port: Schema.Int,
});
export type WorkerOffer = typeof WorkerOffer.Type;

const Worker = Schema.Struct({
  id: Schema.Int,
  offer: Schema.parseJson(WorkerOffer),
  lease: Schema.NullOr(Schema.String),
  silent: Schema.Boolean,
});
export type Worker = typeof Worker.Type;

/** Each worker is the only runner of a shard group, which lets a run choose where a stage is done. */
export const groupOf = (id: number): string => `worker-${id}`;

export interface ClusterRoster {
  /** Of this member. */
  readonly id: number;
  readonly messages: MessageStorage["Type"];
  /** The living workers. Fails if this member is no longer counted as alive. */
  readonly workers: Effect.Effect<ReadonlyArray<Worker>, ClusterError>;
  /** Makes this member a worker until the scope closes. */
  readonly offer: (offer: WorkerOffer, deadlineSeconds: number) => Effect.Effect<void, ClusterError, Scope.Scope>;
  /** Gives the new lease, or null if another run was faster. */
  readonly lease: (worker: Worker) => Effect.Effect<string | null, ClusterError>;
  readonly release: (lease: string) => Effect.Effect<void, ClusterError>;
  /** Deletes dead workers, and the messages of all leases but those that other members hold. */
  readonly sweep: Effect.Effect<void, ClusterError>;
}

/** The time limit of a query. It counts single seconds, so that a long block of this thread uses up only one. */
const silence = Effect.repeatN(Effect.sleep("1 second"), 20).pipe(
  Effect.zipRight(Effect.fail(new ClusterError({ message: "it does not answer" }))),
);

/** The query has a fiber of its own, so that its time limit also works in a finalizer. */
const withRetries = <A, R>(query: Effect.Effect<A, unknown, R>): Effect.Effect<A, ClusterError, R> =>
  query.pipe(
    Effect.retry({ times: 2, schedule: Schedule.spaced("500 millis") }),
    Effect.raceFirst(silence),
    Effect.interruptible,
    (limited) => Effect.acquireUseRelease(Effect.forkDaemon(limited), Fiber.join, Fiber.interrupt),
    Effect.mapError((error) => new ClusterError({ message: `lost the cluster's database: ${databaseFault(error)}` })),
  );

/** What a worker tells its heartbeat thread. */
export const HeartbeatSettings = Schema.Struct({ url: Schema.String, id: Schema.Int, seconds: Schema.Number });

export const extendDeadline = (
  sql: SqlClient.SqlClient,
  id: number,
  seconds: number,
): Effect.Effect<unknown, unknown> =>
  sql`UPDATE ${sql(`${PREFIX}_workers`)} SET deadline = now() + make_interval(secs => ${seconds}) WHERE id = ${id}`;

/** The membership lasts until the scope closes. */
export const joinRoster = (sql: SqlClient.SqlClient): Effect.Effect<ClusterRoster, ClusterError, Scope.Scope> =>
  Effect.gen(function* () {
    const id = randomInt(1, 2 ** 31);
    const table = sql(`${PREFIX}_workers`);
    const [messages, replies] = [sql(`${PREFIX}_messages`), sql(`${PREFIX}_replies`)];
    const alive = sql.literal(`(SELECT objid::int FROM pg_locks WHERE locktype = 'advisory' AND classid = ${LOCKS})`);

    const session = yield* sql.reserve;
    yield* session.executeRaw(
      `${SESSION}; ${LOCK_WAIT}; SELECT pg_advisory_lock(${LOCKS}, ${id}), pg_advisory_lock(${LOCKS}, 0)`,
      [],
    );
    yield* sql`CREATE TABLE IF NOT EXISTS ${table} (id int PRIMARY KEY, offer text NOT NULL, holder int, lease text)`;
    // The table may be that of a version without heartbeats, whose workers have no deadline.
    yield* sql`ALTER TABLE ${table} ADD COLUMN IF NOT EXISTS deadline timestamptz`;
    const storage = yield* SqlMessageStorage.layerWith({ prefix: PREFIX }).pipe(
      Layer.provide([Layer.succeed(SqlClient.SqlClient, sql), ShardingConfig.layerDefaults]),
      Layer.build,
    );
    yield* session.executeRaw(`SELECT pg_advisory_unlock(${LOCKS}, 0)`, []);

    const workers = Effect.gen(function* () {
      if ((yield* sql`SELECT WHERE ${id} IN ${alive}`).length === 0) return yield* Effect.fail("the session has ended");
      return yield* Schema.decodeUnknown(Schema.Array(Worker))(
        yield* sql`SELECT id, offer, CASE WHEN holder IN ${alive} THEN lease END AS lease,
          coalesce(deadline < now(), false) AS silent
          FROM ${table} WHERE id IN ${alive} ORDER BY id`,
      );
    });

    const roster: ClusterRoster = {
      id,
      messages: Context.get(storage, MessageStorage),
      workers: withRetries(workers),
      offer: (offer, seconds) =>
        Effect.acquireRelease(
          Effect.asVoid(
            withRetries(sql`INSERT INTO ${table} (id, offer, deadline)
            VALUES (${id}, ${JSON.stringify(offer)}, now() + make_interval(secs => ${seconds}))`),
          ),
          () => Effect.ignore(withRetries(sql`DELETE FROM ${table} WHERE id = ${id}`)),
        ),
      lease: (worker) =>
        Effect.suspend(() => {
          const lease = `${groupOf(worker.id)}/${randomUUID()}`;
          return withRetries(sql`UPDATE ${table} SET holder = ${id}, lease = ${lease}
            WHERE id = ${worker.id} AND (holder IS NULL OR lease = ${lease} OR holder NOT IN ${alive}) RETURNING id`).pipe(
            Effect.map((rows) => (rows.length > 0 ? lease : null)),
          );
        }),
      release: (lease) =>
        Effect.asVoid(withRetries(sql`UPDATE ${table} SET holder = NULL, lease = NULL WHERE lease = ${lease}`)),
      // A silent worker may be in the middle of a transaction. The rows that it has locked are left for a later sweep.
      sweep: Effect.all([
        sql`DELETE FROM ${table} WHERE id NOT IN ${alive}`,
        sql`DELETE FROM ${messages} WHERE id IN (SELECT id FROM ${messages} WHERE NOT EXISTS
          (SELECT FROM ${table} WHERE holder IN ${alive} AND holder <> ${id} AND starts_with(entity_id, lease))
          FOR UPDATE SKIP LOCKED)`,
        sql`DELETE FROM ${replies} WHERE id IN
          (SELECT id FROM ${replies} WHERE request_id NOT IN (SELECT id FROM ${messages}) FOR UPDATE SKIP LOCKED)`,
      ]).pipe(withRetries, Effect.asVoid),
    };
    return roster;
  }).pipe(
    Effect.catchAllCause((cause) =>
      Effect.fail(
        new ClusterError({ message: `cannot set up the cluster's tables: ${databaseFault(Cause.squash(cause))}` }),
      ),
    ),
  );
