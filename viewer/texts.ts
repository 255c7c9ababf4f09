/**
 * The text of a suite's cases, read once from its lines. Case records hold none, so whatever shows a case comes here.
 * The documents lie in a nameless SQLite file, which the system removes even if the process is killed.
 */
import { createHash } from "node:crypto";
import { Effect, type Scope, Stream } from "effect";
import type { Dataset } from "../datasets/reader.js";
import type { SuiteCase } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";
import { type SuiteDocuments, storeDocuments } from "../stages/retrieval/documents.js";
import { digestsOf } from "../stages/retrieval/judging.js";
import type { FileError } from "../text/files.js";

export interface Texts {
  /** As a run would give it, had it read the same lines. */
  readonly fingerprint: string;
  readonly documents: SuiteDocuments;
  readonly hiddenId: Dataset["hiddenId"];
  readonly digestOf: (asked: SuiteCase) => string;
  readonly withId: (id: string) => SuiteCase | undefined;
  /** Finds a case whose id has changed, as that of a table's row does. */
  readonly withDigest: (digest: string) => SuiteCase | undefined;
}

export interface TextSource extends Pick<Dataset, "lines" | "hiddenId"> {
  /** Given where a run takes them of something other than these lines. The digests are by case id. */
  readonly fingerprint?: string;
  readonly digests?: ReadonlyMap<string, string>;
}

export const readTexts = ({
  lines,
  hiddenId,
  fingerprint,
  digests,
}: TextSource): Effect.Effect<Texts, InputError | FileError, Scope.Scope> =>
  Effect.gen(function* () {
    const hash = createHash("sha256");
    const cases = new Map<string, SuiteCase>();
    const stored = Stream.mapConcat(lines, (line) => {
      if (line.type !== "suite" && line.type !== "case" && line.type !== "document") return [];
      hash.update(`${JSON.stringify(line)}\n`);
      if (line.type === "case") cases.set(line.id, line);
      if (line.type !== "document") return [];
      const { type: _, ...document } = line;
      return [document];
    });
    const documents = yield* storeDocuments(stored);
    const digestOf = (asked: SuiteCase): string => digests?.get(asked.id) ?? digestsOf(asked, documents).digest;
    let byDigest: ReadonlyMap<string, SuiteCase> | undefined;
    return {
      fingerprint: fingerprint ?? hash.digest("hex"),
      documents,
      hiddenId,
      digestOf,
      withId: (id) => cases.get(id),
      withDigest: (digest) => {
        byDigest ??= new Map(Array.from(cases.values(), (asked) => [digestOf(asked), asked]));
        return byDigest.get(digest);
      },
    };
  });
