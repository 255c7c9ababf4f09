/** `recallgate search`: by words and literals, or by a relation in a session. */
import * as Args from "@effect/cli/Args";
import * as Options from "@effect/cli/Options";
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { LATEST } from "../../schemas/archive/requests.js";
import type { Hit } from "../../schemas/archive/results.js";
import { InputError } from "../../schemas/input-error.js";
import { counted } from "../amounts.js";
import { type CliCommand, defineCommand } from "../command.js";
import { jsonOption } from "../options.js";
import { note, print, printJson } from "../output.js";
import {
  optionalText,
  projectInScope,
  repeatedText,
  scopeOptions,
  storeOption,
  switchOption,
} from "../store-options.js";
import { printable } from "../table.js";

const describe = (hit: Hit, withProject: boolean): string => {
  const when = new Date(hit.createdAt).toISOString().replace(/T(\d\d:\d\d).*/, " $1");
  const heading = [hit.locator, when, hit.author ?? hit.role ?? hit.kind, withProject && hit.project, hit.documentId];
  const parts = Object.entries(hit.explain ?? {}).flatMap(([part, score]) =>
    score === 0 ? [] : [`${part} ${score.toFixed(2)}`],
  );
  return [
    heading.filter(Boolean).join("  "),
    `    ${hit.snippet.replace(/\s+/g, " ").trim()}`,
    ...(hit.explain ? [`    score ${hit.score.toFixed(2)} = ${parts.join(" + ")}`] : []),
  ]
    .map(printable)
    .join("\n");
};

export const command: CliCommand = defineCommand({
  summary: "Search the archive",
  examples: [
    'recallgate search "why did we drop the retry queue"',
    "recallgate search --all -- --force",
    "recallgate search --relation latest-decision --session 4f1c",
  ],
  config: {
    words: Args.text({ name: "QUERY" }).pipe(
      Args.withDescription("Words, a path, a symbol, an error or a commit. Quotes ask for a phrase"),
      Args.repeated,
    ),
    relation: Options.choice("relation", LATEST).pipe(
      Options.withPseudoName("NAME"),
      Options.withDescription(`Instead of a query: ${LATEST.join(", ")}`),
      Options.withDefault(undefined),
    ),
    session: optionalText("session", "ID", "The session of --relation"),
    ...scopeOptions,
    kinds: repeatedText("kind", "KIND", "Only documents of this kind"),
    before: optionalText("before", "TIME", "Only documents created before this time"),
    limit: Options.integer("limit").pipe(
      Options.withPseudoName("N"),
      Options.withDescription("How many hits (default: 10, or 1 for a relation)"),
      Options.withDefault(null),
    ),
    explain: switchOption("explain", "Show the parts of each score"),
    store: storeOption,
    json: jsonOption,
  },
  handler: ({ words, relation, session, kinds, before = null, limit, explain, store, json, ...flags }) =>
    Effect.gen(function* () {
      const query = words.join(" ");
      const isRelation = relation !== undefined && session !== undefined && words.length === 0;
      if (!isRelation && (query.trim() === "" || relation !== undefined || session !== undefined)) {
        return yield* new InputError({ reason: "give either a query, or --relation with --session" });
      }
      const scope = { project: yield* projectInScope(flags), before, limit, kinds: kinds.length > 0 ? kinds : null };
      const archive = yield* connectArchive({ store });
      const result = yield* isRelation
        ? archive.latest({ ...scope, relation, session })
        : archive.search({ ...scope, query, explain });
      if (result.warning) yield* note(`Warning: ${result.warning}.`);
      if (result.behind > 0)
        yield* note(`The index is ${counted(result.behind, "write")} behind, so the newest hits may be missing.`);
      if (json) return yield* printJson(result);
      if (result.hits.length > 0) return yield* print(result.hits.map((hit) => describe(hit, flags.all)).join("\n"));
      const project = scope.project && (yield* archive.resolveProject(scope.project));
      yield* note(project ? `No hits in the project ${printable(project)}. --all searches every project.` : "No hits.");
    }),
});
