/** `archive.bounded-index`: a document that is too costly to index says so for good, stays whole and holds up no other. */
import { Effect } from "effect";
import { Random, times } from "../../corpus-gen/random.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { hashText } from "../../text/files.js";
import { LANDMARK, numberedLines } from "./samples.js";
import { MOMENTS, type Moment, type Scenario } from "./scenario.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** Minified code at its worst: each few bytes bring several terms that their window does not have yet. */
const denseIdentifiers = (): string => {
  const random = new Random(1, "dense-identifiers");
  const pair = (): string => LETTERS.charAt(random.below(26)) + LETTERS.charAt(random.below(26));
  const block = times(4096, () => `${pair()}${pair().toUpperCase()}`).join(".");
  return block.repeat(Math.floor((LIMITS.textBytes - 64) / block.length));
};

const binary = (bytes: number): string => {
  const random = new Random(bytes, "binary");
  return Buffer.from(times(bytes, () => random.below(9))).toString();
};

const scenario = (id: string, outcome: string, body: string, moments: ReadonlyArray<Moment>): Scenario => {
  const text = `${LANDMARK} ${body}`;
  return {
    id,
    moments,
    expected: {
      ...{ outcome, backlog: 0, text: hashText(text), labelsOfOthers: 0 },
      found: outcome === "skipped" ? ["after", "before"] : ["after", "before", "costly"],
    },
    act: ({ client, project, put, found }) =>
      Effect.gen(function* () {
        yield* put({ id: "before", text: LANDMARK });
        const locator = yield* put({ id: "costly", kind: "tool-result", text });
        yield* put({ id: "after", text: LANDMARK });
        return Effect.gen(function* () {
          yield* client.settle();
          const { backlog, shortfalls } = yield* client.status();
          const labels = shortfalls.filter((shortfall) => shortfall.project === project);
          const own = labels.find(({ documentId }) => documentId === "costly");
          const recalled = yield* client.recall({ locator: own?.locator ?? locator, whole: true });
          return {
            outcome: own?.outcome ?? "complete",
            indexedBytes: own?.indexedBytes ?? null,
            backlog,
            text: hashText(recalled.text ?? ""),
            labelsOfOthers: labels.length - (own ? 1 : 0),
            found: yield* found(LANDMARK),
          };
        });
      }),
  };
};

export const boundedIndexScenarios = (): ReadonlyArray<Scenario> => [
  scenario("small-binary", "skipped", binary(5000), MOMENTS),
  scenario("large-binary", "skipped", binary(300_000), MOMENTS),
  scenario("zeros", "skipped", "\0".repeat(100_000), MOMENTS),
  scenario("ordinary-log", "complete", numberedLines(100_000), MOMENTS),
  scenario("coloured-log", "complete", numberedLines(20_000, "\x1b[32mok\x1b[0m"), MOMENTS),
  // The daemon is killed before it can have indexed these, so the outcome comes from the replay.
  scenario("binary-replayed", "skipped", binary(50_000), ["killed", "stopped"]),
  scenario("dense-identifiers-replayed", "partial", denseIdentifiers(), ["killed", "stopped"]),
];
