/** A frozen suite as a data set, whether its file is committed or its generator writes it again. */
import { Effect, Stream } from "effect";
import {
  type FrozenSuiteName,
  frozenEntry,
  frozenSuite,
  regenerated,
  UNCOMMITTED_SUITES,
} from "../corpus-gen/suites/frozen.js";
import type { InputError } from "../schemas/input-error.js";
import { type Dataset, openDataset } from "./dataset.js";
import type { DatasetLine } from "./items.js";

type FrozenDataset = Dataset & { readonly fingerprint: string };

const TINY_CASES = 20;

/** The first cases of one project, with the whole sessions that they ask about and those they were forked from. */
const tinySample = (lines: ReadonlyArray<DatasetLine>): ReadonlyArray<DatasetLine> => {
  const all = lines.filter((line) => line.type === "case");
  const project = all[0]?.project;
  const cases = all.filter((line) => line.project === project).slice(0, TINY_CASES);
  const gold = new Set(cases.flatMap((line) => line.gold.map(({ documentId }) => documentId)));
  const documents = lines.filter((line) => line.type === "document").filter((line) => line.project === project);
  const sessions = new Set([
    ...documents.filter(({ id }) => gold.has(id)).map(({ session }) => session),
    ...cases.flatMap(({ latest }) => latest?.session ?? []),
  ]);
  const parents = new Map(
    documents.flatMap(({ session, parentSession }) => (parentSession ? [[session, parentSession]] : [])),
  );
  // A set's iterator also visits what is added meanwhile, so this reaches every ancestor.
  for (const session of sessions) sessions.add(parents.get(session) ?? session);
  const header = lines.filter(({ type }) => type === "suite");
  return [...header, ...documents.filter(({ session }) => sessions.has(session)), ...cases];
};

/** The suite as a run at the tiny scale takes it. The fingerprint stays that of the whole suite. */
export const tinyDataset = (name: FrozenSuiteName): Effect.Effect<FrozenDataset, InputError> =>
  Effect.map(frozenDataset(name), (whole) => ({
    ...whole,
    lines: Stream.fromIterableEffect(Effect.map(Stream.runCollect(whole.lines), (lines) => tinySample([...lines]))),
  }));

export const frozenDataset = (name: FrozenSuiteName): Effect.Effect<FrozenDataset, InputError> =>
  Effect.gen(function* () {
    const { fingerprint } = yield* frozenEntry(name);
    if (UNCOMMITTED_SUITES.includes(name)) {
      return { name, format: "suite", files: [], lines: Stream.fromIterableEffect(regenerated(name)), fingerprint };
    }
    return { ...(yield* openDataset((yield* frozenSuite(name)).path)), fingerprint };
  });
