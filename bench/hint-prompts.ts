/**
 * How often real prompts get a hint from a history that has nothing to do with them. It imports a folder of agent
 * transcripts, and asks each typed prompt of several other projects with the age limits off. Argument: FOLDER
 */
import { execFileSync } from "node:child_process";
import { Array as Arrays, Effect, Stream } from "effect";
import { packagePath } from "../schemas/package.js";
import { scratchArchive } from "./scratch-archive.js";

const [transcripts] = process.argv.slice(2);
if (transcripts === undefined) throw new Error("name a folder: npm run bench:hint-prompts -- FOLDER");

/** A smaller history would be silent for want of anything to say. */
const LEAST_DOCUMENTS = 200;

/** One repository lies in differently spelt folders on different machines. */
const repositoryOf = (project: string): string =>
  (project.split(/[\\/]/).at(-1) ?? "").replace(/\W/g, "").toLowerCase();

const measure = Effect.gen(function* () {
  const { store, archive } = yield* scratchArchive;
  execFileSync(process.execPath, [packagePath("dist", "cli.js"), "import", transcripts, "--store", store], {
    stdio: "ignore",
  });
  yield* archive.settle();
  const documents = [...(yield* Stream.runCollect(archive.export()))];
  const histories = Object.entries(Arrays.groupBy(documents, ({ project }): string => project)).flatMap(
    ([project, own]) => (own.length >= LEAST_DOCUMENTS ? [project] : []),
  );
  const prompts = documents.filter(({ kind, role }) => kind === "message" && role === "user");
  const pairs = Arrays.cartesian(histories, prompts).filter(
    ([history, { project }]) => repositoryOf(history) !== repositoryOf(project),
  );
  const outcomes = yield* Effect.forEach(
    pairs,
    ([project, { text }], at) =>
      Effect.map(
        archive.hint({
          message: text,
          session: `${at}`,
          project,
          settings: { toolDays: "off", conversationDays: "off" },
        }),
        ({ hint }) => ({ project, kind: hint?.kind }),
      ),
    { concurrency: 4 },
  );
  const line = (name: string, some: typeof outcomes): string => {
    const share = (kind: string): number => some.filter((one) => one.kind === kind).length / some.length;
    const shares = [share("disclosure") + share("marker"), share("disclosure"), share("marker")];
    return `${shares.map((one) => one.toFixed(3).padEnd(11)).join("")}${String(some.length).padEnd(7)}${name}`;
  };
  console.log(`${prompts.length} prompts\nany hint   disclosure marker     asked  history`);
  for (const [project, own] of Object.entries(Arrays.groupBy(outcomes, ({ project }) => project)))
    console.log(line(project, own));
  console.log(line("all", outcomes));
});

await Effect.runPromise(Effect.scoped(measure));
