/** The finished run that a word on the command line stands for. */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Effect, Schema } from "effect";
import { RunId } from "../schemas/evaluation/plan.js";
import { PastRun } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { readJson } from "../text/files.js";
import { finishedRuns } from "./history.js";
import { reportPath, runPath } from "./layout.js";

export interface NamedRun {
  readonly out: string;
  readonly run: PastRun;
}

const SUGGESTED = 5;

const open = (out: string, id: RunId): Effect.Effect<NamedRun, InputError> =>
  existsSync(reportPath({ out, id }))
    ? Effect.map(readJson(reportPath({ out, id }), PastRun), (run) => ({ out, run: { ...run, runId: id } }))
    : new InputError({ reason: `run ${id} is not finished; wait for it, or resume it with --run-id ${id}` });

/** An id, the path of a run's folder, or one of the words `latest`, `previous` and `last-passing`. */
export const namedRun = (out: string, name: string): Effect.Effect<NamedRun, Error> =>
  Effect.gen(function* () {
    if (Schema.is(RunId)(name) && existsSync(runPath({ out, id: name }))) return yield* open(out, name);
    const folder = resolve(name);
    const id = basename(folder);
    if (basename(dirname(folder)) === "runs" && Schema.is(RunId)(id) && existsSync(folder))
      return yield* open(join(folder, "..", ".."), id);

    const runs = yield* finishedRuns(out);
    const words = new Map([
      ["latest", runs[0]],
      ["previous", runs[1]],
      ["last-passing", runs.find(({ status }) => status === "pass")],
    ]);
    const run = words.get(name);
    if (run !== undefined) return { out, run };
    const latest = runs.slice(0, SUGGESTED).map(({ runId }) => runId);
    const remedy = runs.length > 0 ? `the latest are ${latest.join(", ")}` : "name the folder of runs with --out";
    return yield* new InputError({ path: out, reason: `holds no run "${name}"; ${remedy}` });
  });
