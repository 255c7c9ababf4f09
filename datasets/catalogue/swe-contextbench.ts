/** Lays out SWE-ContextBench. Its repository has the sessions and the issues, and a table of its own links them. */
import { writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { Array as Arrays, Effect, Schema, Stream } from "effect";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { makeFolder, onDisk, writeJsonLines } from "../../text/files.js";
import { ISSUES_FILE, RelatedIssue } from "../swe-contextbench.js";
import { TRANSCRIPTS } from "../transcripts.js";
import { cloneAt, contentOf, filesAt } from "./clones.js";
import { lackingClones, type Prepare, recordFiles, recordsOf } from "./preparation.js";

const REPO = "jiayuanz3/SWEContextBench";
const SESSIONS = "cases/SWEContextBench Lite Past Experience";
const ISSUES = "cases/SWEContextBench Lite";

/** As published, a link names the task that a session solved. It may also name the session's file. */
const Link = Schema.Union(
  RelatedIssue.pick("id", "gold_files"),
  Schema.Struct({ related_instance_id: Schema.String, experience_instance_id: Schema.String }),
);

const decodeIssue = inputDecoder(Schema.parseJson(RelatedIssue.pick("repo", "problem_statement")));

/** A session's first prompt names its task. */
const taskOf = (transcript: Buffer): string | undefined => /instance_id: ([\w.-]+)/.exec(transcript.toString())?.[1];

export const prepareContextBench: Prepare = (supplies, folder) =>
  Effect.gen(function* () {
    const [given = ""] = supplies.paths;
    const tables = yield* recordFiles(given, ["gold_files", "related_instance_id"]);
    if (tables.length === 0) {
      const reason = `holds no links from issues to sessions; name a cases.jsonl or SWEContextBench_Relationship.parquet, and give the clone of ${REPO} with --repos`;
      return yield* new InputError({ path: given, reason });
    }
    const links = yield* Stream.runCollect(
      Stream.flatMap(Stream.fromIterable(tables), (path) => recordsOf(path, Link)),
    );
    const clone = (yield* cloneAt(given)) ?? (yield* supplies.clone(REPO));
    if (clone === undefined) return yield* lackingClones(supplies, [REPO]);
    const files = yield* filesAt(clone, "HEAD");

    const transcripts = files.filter(({ path }) => posix.dirname(path) === SESSIONS && /\/[\w.-]+\.jsonl$/.test(path));
    if (transcripts.length === 0)
      return yield* new InputError({ path: clone.root, reason: `has no sessions in "${SESSIONS}"; update the clone` });
    yield* makeFolder(join(folder, TRANSCRIPTS));
    const solved = yield* Effect.forEach(transcripts, (file) =>
      Effect.flatMap(contentOf(clone, file), (content) => {
        const name = posix.basename(file.path);
        const written = onDisk(() => writeFile(join(folder, TRANSCRIPTS, name), content));
        return Effect.as(written, { name, task: taskOf(content) });
      }),
    );

    const byIssue = Arrays.groupBy(links, (link) => ("id" in link ? link.id : link.related_instance_id));
    const issues: Array<RelatedIssue> = [];
    for (const id of Object.keys(byIssue).sort()) {
      const file = files.find(({ path }) => path === `${ISSUES}/${id}.json`);
      if (file === undefined) continue;
      const issue = yield* decodeIssue(String(yield* contentOf(clone, file)), { path: join(clone.root, file.path) });
      const gold = (byIssue[id] ?? []).flatMap((link) =>
        "id" in link
          ? link.gold_files
          : solved.flatMap(({ name, task }) => (task === link.experience_instance_id ? [name] : [])),
      );
      issues.push({ id, ...issue, gold_files: [...new Set(gold)].sort() });
    }
    const others = Object.keys(byIssue).length - issues.length;
    if (others > 0) yield* supplies.note(`${supplies.name}: left out ${others}: the issue is not in "${ISSUES}"`);
    yield* writeJsonLines(join(folder, ISSUES_FILE), Stream.fromIterable(issues));
    return "";
  });
