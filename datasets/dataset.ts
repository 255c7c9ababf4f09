/** Opens a data set of any known format, which is recognised by content and layout, never by a file's name. */
import { stat } from "node:fs/promises";
import { Effect, Option, Predicate, Stream } from "effect";
import { InputError } from "../schemas/input-error.js";
import { fileError } from "../text/lines.js";
import { beirDataset } from "./beir.js";
import type { Dataset, DatasetLine, LeftOut } from "./items.js";
import { fieldFault, parseRecord } from "./json-faults.js";
import { readJsonRecords } from "./json-records.js";
import { locomoDataset } from "./locomo.js";
import { longMemEvalDataset } from "./longmemeval.js";
import { suiteDataset } from "./suite.js";

export type { Dataset, DatasetLine, LeftOut } from "./items.js";

const fileDataset = (path: string): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const record = Option.getOrUndefined(yield* Stream.runHead(readJsonRecords(path)));
    if (record === undefined) return yield* new InputError({ path, reason: "is empty: it has no documents or cases" });
    const first = yield* parseRecord(record);
    const has = (...keys: ReadonlyArray<string>): boolean => keys.some((key) => Predicate.hasProperty(first, key));

    if (has("qa", "conversation")) return locomoDataset(path);
    if (has("haystack_sessions", "question_id")) return longMemEvalDataset(path);
    if (has("type", "format")) {
      if (record.index === undefined) return yield* suiteDataset(path);
      return yield* fieldFault(record, [], "a suite is JSON Lines, one object a line with no array around them");
    }
    const reason = has("_id")
      ? "looks like one file of a BEIR data set; name the folder that holds it"
      : 'is no known data set: expected the field "type" (a suite), "qa" (LoCoMo) or "haystack_sessions" (LongMemEval)';
    return yield* fieldFault(record, [], reason);
  });

/** With nothing to store or nothing to ask, an evaluation would pass without having measured anything. */
const refuseEmpty = (path: string, lines: Dataset["lines"]): Dataset["lines"] =>
  Stream.suspend(() => {
    const seen = new Set<DatasetLine["type"]>();
    let firstLeftOut: LeftOut | undefined;
    const note = (line: DatasetLine): DatasetLine => {
      seen.add(line.type);
      if (line.type === "left-out") firstLeftOut ??= line;
      return line;
    };
    const verdict = Effect.suspend(() => {
      if (seen.has("document") && seen.has("case")) return Effect.void;
      const lacking = ["document", "case"] as const;
      const what = lacking.flatMap((type) => (seen.has(type) ? [] : [`no ${type}s`])).join(" and ");
      const why = firstLeftOut ? `; "${firstLeftOut.id}" was left out because ${firstLeftOut.reason}` : "";
      return Effect.fail(new InputError({ path, reason: `is empty: it has ${what}${why}` }));
    });
    return Stream.concat(Stream.map(lines, note), Stream.execute(verdict));
  });

/** Reads no more than it needs to know the format. Faults further in are failures of `lines`. */
export const openDataset = (path: string): Effect.Effect<Dataset, InputError> =>
  Effect.gen(function* () {
    const entry = yield* Effect.tryPromise({ try: () => stat(path), catch: (cause) => fileError(path, cause) });
    if (!entry.isDirectory() && !entry.isFile()) {
      return yield* new InputError({
        path,
        reason: "is a pipe or a device; a data set is read twice, so save it first",
      });
    }
    const dataset = yield* entry.isDirectory() ? beirDataset(path) : fileDataset(path);
    return { ...dataset, lines: refuseEmpty(path, dataset.lines) };
  });
