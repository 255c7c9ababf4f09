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

export const frozenDataset = (
  name: FrozenSuiteName,
): Effect.Effect<Dataset & { readonly fingerprint: string }, InputError> =>
  Effect.gen(function* () {
    const { fingerprint } = yield* frozenEntry(name);
    if (UNCOMMITTED_SUITES.includes(name)) {
      return { name, format: "suite", files: [], lines: Stream.fromIterableEffect(regenerated(name)), fingerprint };
    }
    return { ...(yield* openDataset((yield* frozenSuite(name)).path)), fingerprint };
  });
