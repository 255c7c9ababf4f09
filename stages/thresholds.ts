/** Reads the thresholds: the packaged ones, and over them those of a user's file, which may name only some gates. */
import { Effect } from "effect";
import { Thresholds } from "../schemas/evaluation/gate.js";
import { InputError } from "../schemas/input-error.js";
import { packagePath } from "../schemas/package.js";
import { GATES } from "../scoring/gates/catalogue.js";
import { readJson } from "./files.js";

const read = (path: string): Effect.Effect<Thresholds, InputError> =>
  Effect.tap(readJson(path, Thresholds, { strict: true }), ({ gates }) => {
    const unknown = Object.keys(gates).find((name) => !GATES.some(({ id }) => id === name));
    if (unknown === undefined) return Effect.void;
    return new InputError({ path, field: `gates.${unknown}`, reason: "is no gate; docs/gates.md lists the ids" });
  });

export const readThresholds = (path?: string): Effect.Effect<Thresholds, InputError> =>
  Effect.gen(function* () {
    const packaged = yield* read(packagePath("fixtures", "thresholds.json"));
    if (path === undefined) return packaged;
    const own = yield* read(path);
    return { ...own, gates: { ...packaged.gates, ...own.gates } };
  });
