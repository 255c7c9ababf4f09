/**
 * The viewer's HTTP server. Its pages hold users' text, so it listens on loopback only, and answers only requests that
 * name its own host and carry its token. The host keeps out a web page whose name was made to point here, and the token
 * keeps out the machine's other users. The token is the first part of every path, since a cookie would go to all ports.
 */
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { Effect, FiberSet, Predicate, type Scope } from "effect";
import { InputError } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";

export interface PageRequest {
  readonly method: string;
  /** What follows the token, such as `cases`. */
  readonly page: string;
  readonly query: URLSearchParams;
}

export interface Reply {
  readonly status: number;
  readonly type: "text/html" | "text/css" | "text/javascript" | "text/plain";
  readonly body: string;
  readonly location?: string;
}

export type Site = (request: PageRequest) => Effect.Effect<Reply>;

const LOOPBACK = "127.0.0.1";
const TOKEN_BYTES = 16;

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

const REFUSAL: Reply = { status: 403, type: "text/plain", body: "Open the address that recallgate view printed.\n" };

export const redirect = (location: string): Reply => ({ status: 303, type: "text/plain", body: "", location });

const isToken = (given: string, token: string): boolean =>
  Buffer.byteLength(given) === token.length && timingSafeEqual(Buffer.from(given), Buffer.from(token));

const answer = (
  site: Site,
  token: string,
  { headers, socket, method = "", url = "" }: IncomingMessage,
): Effect.Effect<Reply> => {
  // A browser leaves out port 80.
  const hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  const [, given = "", page, query = ""] = /^\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(url) ?? [];
  if (!hosts.includes(headers.host?.toLowerCase() ?? "") || !isToken(given, token)) return Effect.succeed(REFUSAL);
  // Links are relative, so the first page's path must end with a slash.
  if (page === undefined) return Effect.succeed(redirect(`/${token}/`));
  return site({ method, page, query: new URLSearchParams(query) });
};

const send = (response: ServerResponse, { status, type, body, location }: Reply): void => {
  response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8`, ...(location && { location }) });
  response.end(body);
};

/** Serves until the scope closes, and gives the address of the first page. Port 0 takes a free one. */
export const serve = (site: Site, port: number): Effect.Effect<string, InputError, Scope.Scope> =>
  Effect.gen(function* () {
    const token = randomBytes(TOKEN_BYTES).toString("hex");
    const fork = yield* FiberSet.makeRuntime();
    const server = createServer((request, response) => {
      fork(Effect.map(answer(site, token, request), (reply) => send(response, reply)));
    });
    yield* Effect.acquireRelease(
      Effect.tryPromise({
        try: () => once(server.listen(port, LOOPBACK), "listening"),
        catch: (cause) =>
          new InputError({
            reason: `cannot listen on port ${port} (${messageOf(cause)}); choose another --port, or leave it out for a free one`,
          }),
      }),
      () => Effect.sync(() => server.close().closeAllConnections()),
    );
    const address = server.address();
    return `http://${LOOPBACK}:${Predicate.isObject(address) ? address.port : port}/${token}/`;
  });
