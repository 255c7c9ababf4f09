/** Reads the lines that a backend prints, in bounded memory, and says what is wrong with one that is no reply. */
import { Either, Predicate } from "effect";
import { decodeText } from "../../text/lines.js";

/** Of stdout, and again of stderr, for one request. */
export const MOST_BYTES = 16 * 2 ** 20;

export type Reply = { readonly result: unknown } | { readonly error: string };

const NEWLINE = 0x0a;
const LINE_RULE = "stdout is for replies alone, one JSON object a line, so log to stderr";

export const floodOf = (stream: string): string => `printed more than ${MOST_BYTES / 2 ** 20} MiB on ${stream}`;

export const noiseOf = (bytes: Buffer): string => `printed what is no reply (${LINE_RULE}): ${bytes.subarray(0, 4096)}`;

const replyIn = (line: Buffer, id: number): Either.Either<Reply, string> =>
  Either.gen(function* () {
    const text = yield* Either.mapLeft(decodeText(line, {}), () => "printed bytes that are not UTF-8");
    const value = yield* Either.try({
      try: (): unknown => JSON.parse(text),
      catch: () =>
        /^\{.*[:,[] ?(NaN|-?Infinity)[,}\]]/s.test(text) ? "printed NaN or Infinity, which JSON lacks" : noiseOf(line),
    });
    if (!Predicate.hasProperty(value, "id")) return yield* Either.left(noiseOf(line));
    if (value.id !== id) return yield* Either.left(`replied with an id other than the request's, ${id}`);
    if (Predicate.hasProperty(value, "error") && value.error !== null)
      return { error: typeof value.error === "string" ? value.error : JSON.stringify(value.error) };
    if (Predicate.hasProperty(value, "result")) return { result: value.result };
    return yield* Either.left('replied with neither "result" nor "error"');
  });

export const isBlank = (bytes: Buffer): boolean => bytes.every((byte) => byte <= 0x20);

/** Takes stdout's blocks, and gives nothing until they hold the reply to request `id` or a fault. */
export const replyReader = (id: number): ((block: Buffer) => Either.Either<Reply, string> | undefined) => {
  const pieces: Array<Buffer> = [];
  let size = 0;
  return (block) => {
    size += block.length;
    if (size > MOST_BYTES) return Either.left(floodOf("stdout"));
    const from = pieces.length > 0 ? 0 : block.findIndex((byte) => byte > 0x20);
    if (from < 0) return undefined;
    const end = block.indexOf(NEWLINE, from);
    pieces.push(block.subarray(from, end < 0 ? undefined : end));
    if (end < 0) return undefined;
    const rest = block.subarray(end + 1);
    return Either.flatMap(replyIn(Buffer.concat(pieces), id), (reply) =>
      isBlank(rest) ? Either.right(reply) : Either.left(noiseOf(rest)),
    );
  };
};
