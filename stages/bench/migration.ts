/** Rehearses a migration at one scale: a legacy archive of that many windows is copied, verified and made searchable. */
import { join } from "node:path";
import { Effect, Schema, type Scope, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import { ownDaemon } from "../../backends/archive.js";
import { DEFAULT_SEED, SCALES } from "../../corpus-gen/corpus.js";
import { writeLegacyArchive } from "../../corpus-gen/legacy/file.js";
import { type LegacyDocument, legacyHistory } from "../../corpus-gen/legacy/rows.js";
import { RecordedResult, Scale } from "../../schemas/evaluation/artifact.js";
import { PASS_RATE } from "../../scoring/rules.js";
import { makeFolder, onDisk, remove } from "../../text/files.js";
import { windowsOf } from "../../text/windows.js";
import { type Check, recordChecks } from "../check.js";
import { migrate } from "../migration/operator.js";
import { defineStage } from "../stage.js";
import { ARCHIVE } from "./sampling.js";

export const REHEARSED_SUITE = "migration-parity";

export const rehearsalCheck = (folder: string, windows: number): Effect.Effect<Check, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const [source, store] = [join(folder, "legacy.db"), join(folder, "store")];
    const written = { documents: 0, windows: 0 };
    function* rows(): Generator<LegacyDocument> {
      for (const row of legacyHistory(windows, DEFAULT_SEED)) {
        if (written.windows >= windows) return;
        written.documents += 1;
        written.windows += windowsOf(Buffer.from(row.text)).length;
        yield row;
      }
    }
    yield* Effect.zipRight(remove(folder), makeFolder(folder));
    yield* Effect.addFinalizer(() => Effect.ignore(remove(folder)));
    // A migration does not read the full-text table, which would take most of the time to write.
    yield* onDisk(async () => writeLegacyArchive(source, rows(), { fullText: false }));
    const { documents } = written;
    return {
      suite: REHEARSED_SUITE,
      id: "copy-and-verify-at-scale",
      timeout: "1 hour",
      expected: { exits: [0, 0], checked: documents, differences: 0, documents, backlog: 0, phase: "offline-ready" },
      observe: Effect.gen(function* () {
        const archive = yield* ownDaemon(store);
        const started = yield* migrate(store, "start", "--offline", "--source", source);
        const { exit, checked, differences } = yield* migrate(store, "verify", "--source", source);
        const { documents, backlog, phase } = yield* Effect.zipRight(archive.settle(), archive.status());
        return { exits: [started.exit, exit], checked, differences, documents, backlog, phase };
      }),
    };
  });

export const rehearse = defineStage({
  name: "rehearse-migration",
  input: Scale,
  result: Schema.Array(RecordedResult),
  subject: (scale) => ({ scale }),
  run: (scale, context) =>
    recordChecks(
      Stream.scoped(rehearsalCheck(workPath(context.run, "stores", context.key), SCALES[scale])),
      { suites: { [REHEARSED_SUITE]: [PASS_RATE] }, backend: ARCHIVE, scale },
      context,
    ),
});
