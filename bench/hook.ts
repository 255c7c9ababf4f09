/** The hook's time with a warm daemon, as a ratio to starting Node and doing nothing. Exits 1 above the limit. */
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { NOW } from "../corpus-gen/hints/script.js";
import { hintSuite } from "../corpus-gen/hints/suite.js";
import { packagePath } from "../schemas/package.js";
import { scratchArchive } from "./scratch-archive.js";

const LIMIT = 5;
const WARM_UP = 10;
const ROUNDS = 40;
/** 4 MB, a long session's. */
const TRANSCRIPT = `${JSON.stringify({ type: "user", message: { content: "word ".repeat(800) } })}\n`.repeat(1000);

/** In a home folder without agents, since the hook imports what it finds there. */
const timed = (
  args: ReadonlyArray<string>,
  input: string,
  home: string,
): { readonly ms: number; readonly output: string } => {
  const start = performance.now();
  const { stdout } = spawnSync(process.execPath, args, {
    input,
    encoding: "utf8",
    env: { HOME: home, USERPROFILE: home },
  });
  return { ms: performance.now() - start, output: stdout };
};

const median = (values: ReadonlyArray<number>): number =>
  values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;

const measure = Effect.gen(function* () {
  const { folder, store, archive } = yield* scratchArchive;
  const { documents, cases } = hintSuite("regression");
  yield* archive.put(documents.map((document) => ({ ...document, createdAt: document.createdAt + Date.now() - NOW })));
  yield* archive.settle();
  const transcript = join(folder, "transcript.jsonl");
  writeFileSync(transcript, TRANSCRIPT);

  const needs = cases.filter(({ gold }) => gold).slice(0, WARM_UP + ROUNDS);
  const rounds = needs
    .map(({ id, project, message }) => {
      const event = {
        hook_event_name: "UserPromptSubmit",
        session_id: id,
        transcript_path: transcript,
        prompt: message,
      };
      const hook = timed(
        [packagePath("dist", "cli.js"), "hook", "--store", store, "--project", project],
        JSON.stringify(event),
        folder,
      );
      return { hook, node: timed(["-e", "0"], "", folder) };
    })
    .slice(WARM_UP);
  const hinted = rounds.filter(({ hook }) => hook.output.includes("additionalContext")).length;
  const [hook, node] = [median(rounds.map((round) => round.hook.ms)), median(rounds.map((round) => round.node.ms))];
  console.log(
    `hook ${hook.toFixed(0)} ms, node -e 0 ${node.toFixed(0)} ms, ratio ${(hook / node).toFixed(2)} (limit ${LIMIT})`,
  );
  console.log(`medians of ${rounds.length} interleaved rounds, ${hinted} of which gave a hint`);
  // A hook that gives up is fast too.
  if (hook > LIMIT * node || hinted < 0.8 * rounds.length) process.exitCode = 1;
});

await Effect.runPromise(Effect.scoped(measure));
