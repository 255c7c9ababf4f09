/** `recallgate held-out`: the exposure ledger. */

import { Effect, Struct } from "effect";
import type { Flags } from "../../pipelines/plan/choices.js";
import { SetSuite, type StoredSet } from "../../schemas/evaluation/case-set.js";
import { InputError } from "../../schemas/input-error.js";
import { exposureOf, idOf, ledgerFolder, readLedger, record, setPath, setsOf } from "../../stages/harness/ledger.js";
import { type CliCommand, commandGroup, defineCommand, NegativeResult, type ReportedError } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import { Argument, choice, decimal, Flag, integer, text } from "../parameters.js";
import { configOption } from "../pipeline.js";
import { readingOptions } from "../reading.js";
import { counted, printable, table } from "../table.js";

const makers = Effect.promise(() => import("../../stages/harness/new-set.js"));

const misuse = (reason: string): InputError => new InputError({ reason });

const show = (json: boolean, added?: ReadonlyArray<StoredSet>): Effect.Effect<void, ReportedError> =>
  Effect.gen(function* () {
    const [entries, { reservesLeft }] = [yield* readLedger, yield* makers];
    const sets = entries.map((entry) => ({
      id: idOf(entry),
      ...Struct.omit(entry, "rosters"),
      exposure: exposureOf(entry),
    }));
    const reserves = Object.fromEntries(SetSuite.literals.map((suite) => [suite, reservesLeft(entries, suite).length]));
    if (json)
      return yield* printJson({ ledger: ledgerFolder(), sets, reserves, ...(added && { added: added.map(idOf) }) });
    const rows = sets.map(({ id, exposure, cases, revisions }) => [
      id,
      exposure,
      String(cases),
      revisions.map((revision) => revision.slice(0, 12)).join(" ") || "-",
    ]);
    const left = Object.entries(reserves)
      .map((pair) => pair.join(" "))
      .join(", ");
    const news = added
      ? [`Added: ${added.map(idOf).join(", ") || "nothing, since each suite has a set that no revision has run"}`]
      : [];
    const lines = [...news, `Reserves left: ${left}`, `Ledger: ${ledgerFolder()}`].map(printable).join("\n");
    yield* print(
      `${rows.length > 0 ? table(["set", "exposure", "cases", "run by"], rows) : "The ledger has no sets."}\n\n${lines}`,
    );
  });

const USUAL_SHARE = 0.2;

const holdOutShare = (
  dataset: string,
  share: number,
  how: Pick<Flags, "config" | "reading">,
): Effect.Effect<StoredSet, ReportedError> =>
  Effect.gen(function* () {
    if (!(share > 0 && share < 1)) return yield* misuse("--share must be above 0 and below 1, such as 0.2 for a fifth");
    const { addShare, FEWEST_CASES } = yield* makers;
    const { questionsOfDataset } = yield* Effect.promise(() => import("../../pipelines/plan/shares.js"));
    const { name, hashes } = yield* questionsOfDataset(dataset, how);
    const set = yield* addShare(name, hashes, share);
    yield* note(
      `From now on only a release runs ${counted(set.cases, "case")} of the ${hashes.length} in ${printable(name)}.`,
    );
    if (set.cases < FEWEST_CASES) yield* note(`With fewer than ${FEWEST_CASES} cases, a rate says little.`);
    return set;
  });

const create = defineCommand({
  summary: "Hold out a share of a data set, or make a set for a built-in suite",
  examples: [
    "recallgate held-out new --dataset questions.csv --documents docs --share 0.2",
    "recallgate held-out new --suite exact-anchors --from mined.jsonl",
    "recallgate held-out new --suite lexical-history --seed 7",
  ],
  config: {
    dataset: Flag.optional("dataset", text("PATH"), "Hold out cases of this data set, in any form that eval takes"),
    share: Flag.optional("share", decimal("SHARE"), `How much of it, above 0 and below 1 (default: ${USUAL_SHARE})`),
    ...readingOptions,
    config: configOption,
    named: Flag.repeated("suite", choice(SetSuite.literals), "Default: every suite. hints includes mixed-evidence"),
    from: Flag.optional("from", text("FILE"), "Mined or supplied cases, or hint wordings, in place of the reserve"),
    seed: Flag.optional(
      "seed",
      integer("N"),
      "The frozen wordings under another seed. Such a set is reseeded, never held-out",
    ),
    json: jsonOption,
  },
  handler: ({ dataset, share, config, named, from, seed, json, ...reading }) =>
    Effect.gen(function* () {
      if (dataset !== undefined) {
        if (named.length > 0 || from !== undefined || seed !== undefined)
          return yield* misuse("--dataset goes with --share; --suite, --from and --seed are for the built-in suites");
        return yield* show(json, [yield* holdOutShare(dataset, share ?? USUAL_SHARE, { config, reading })]);
      }
      if (share !== undefined) return yield* misuse("--share needs --dataset");
      const suites = named.length > 0 ? [...new Set(named)] : SetSuite.literals;
      if (from !== undefined && seed !== undefined) return yield* misuse("give --from or --seed, not both");
      if (from !== undefined && suites.length > 1)
        return yield* misuse(`--from needs one --suite: ${SetSuite.literals.join(", ")}`);
      if (seed !== undefined && !(seed >= 0 && seed < 2 ** 31))
        return yield* misuse("--seed must be from 0 to 2147483647");
      const [entries, { addReseeded, addReserve, addSupplied }] = [yield* readLedger, yield* makers];
      const isWaiting = (suite: SetSuite): boolean =>
        setsOf(entries, suite).some((entry) => exposureOf(entry) === "held-out" && entry.revisions.length === 0);
      const work = suites.flatMap((suite) => {
        if (from !== undefined) return [addSupplied(suite, from)];
        if (seed !== undefined) return [addReseeded(suite, seed)];
        return isWaiting(suite) ? [] : [addReserve(suite)];
      });
      // One suite that has used its reserves must not keep the others from theirs.
      const added = yield* Effect.mapError(
        Effect.validateAll(work, (one) => one),
        (errors) =>
          errors.length === 1
            ? errors[0]
            : new NegativeResult({ message: errors.map(({ message }) => message).join("\n") }),
      );
      yield* show(json, added);
    }),
});

const list = defineCommand({
  summary: "List the sets and their exposure",
  examples: ["recallgate held-out list"],
  config: { json: jsonOption },
  handler: ({ json }) => show(json),
});

const inspect = defineCommand({
  summary: "Turn sets into regression cases for good, and give their files",
  examples: ["recallgate held-out inspect hints/reserve-3"],
  config: {
    ids: Argument.atLeastOne(text("SET"), "A name from held-out list"),
    json: jsonOption,
  },
  handler: ({ ids, json }) =>
    Effect.gen(function* () {
      const entries = yield* readLedger;
      const unknown = ids.find((id) => !entries.some((entry) => idOf(entry) === id));
      if (unknown !== undefined)
        return yield* misuse(`the ledger has no set "${unknown}"; see recallgate held-out list`);
      const sets = entries.filter((entry) => ids.includes(idOf(entry)));
      yield* record(sets.map(({ suite, name }) => ({ event: "inspected", suite, name })));
      const files = sets.map((set) => ({ id: idOf(set), path: setPath(set) }));
      yield* json
        ? printJson({ inspected: files })
        : print(
            table(
              ["inspected", "file"],
              files.map(({ id, path }) => [id, path]),
            ),
          );
    }),
});

export const heldOutCommand: CliCommand = commandGroup(
  "Keep unseen test cases for a release, and record who has seen them",
  "ACTION",
  "what to do",
  {
    new: create,
    list,
    inspect,
  },
);
