/**
 * How the ledger knows a case: by its question, whatever its id, its labels and the file that it stands in. Ledgers
 * hold hashes of these forms, so they must never change.
 */
import { Effect, Schema } from "effect";
import type { StoredSet } from "../../schemas/evaluation/case-set.js";
import type { RepositoryTask, SuiteCase } from "../../schemas/evaluation/suite.js";
import type { InputError } from "../../schemas/input-error.js";
import { hashText, readJson } from "../../text/files.js";
import { checkedPath } from "./ledger.js";

const HASH_DIGITS = 32;

export const plain = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** A structural case has no query of its own, so it is known by what it asks of which session. */
export const keyOf = ({ query, latest, gold }: SuiteCase): string =>
  latest ? JSON.stringify([latest.relation, latest.session, gold[0]?.documentId]) : plain(query);

export const questionHash = (asked: SuiteCase | RepositoryTask): string =>
  hashText("query" in asked ? keyOf(asked) : plain(asked.problem_statement)).slice(0, HASH_DIGITS);

/** A share's file in the ledger. It holds no text. */
export const ShareFile = Schema.Struct({ cases: Schema.NonNegativeInt, questions: Schema.Array(Schema.String) });
export type ShareFile = typeof ShareFile.Type;

export const questionsIn = (share: StoredSet): Effect.Effect<ReadonlySet<string>, InputError> =>
  checkedPath(share).pipe(
    Effect.flatMap((path) => readJson(path, ShareFile)),
    Effect.map(({ questions }) => new Set(questions)),
  );
