/** The connection to a cluster's PostgreSQL database. No message, child process or process list gets its password. */
import { readFile } from "node:fs/promises";
import * as SqlClient from "@effect/sql/SqlClient";
import { SqlError } from "@effect/sql/SqlError";
import * as PgClient from "@effect/sql-pg/PgClient";
import { Cause, Context, Effect, Layer, Predicate, Redacted, type Scope } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { decodeText, fileError } from "../../text/lines.js";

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

export const connectTo = (url: URL): Effect.Effect<SqlClient.SqlClient, Error, Scope.Scope> =>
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
      return Effect.fail(unasked || REFUSALS.includes(String(code)) ? new InputError({ reason }) : new Error(reason));
    });
    return Context.get(services, SqlClient.SqlClient);
  });
