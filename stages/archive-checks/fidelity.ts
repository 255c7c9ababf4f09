/** `archive.recall-fidelity`: recall gives the stored bytes, whole or around a hit, with the sources in their order. */
import { Effect } from "effect";
import { LIMITS } from "../../schemas/archive/limits.js";
import { hashText } from "../../text/files.js";
import { hashJson, LANDMARK, numberedLines, type Sample, samples } from "./samples.js";
import { MOMENTS, type Moment, type Scenario } from "./scenario.js";

const whole = (name: string, sample: Sample, moments: ReadonlyArray<Moment>): Scenario => ({
  id: `${name}/whole`,
  moments,
  expected: {
    text: hashText(sample.text),
    range: [0, Buffer.byteLength(sample.text)],
    sources: hashJson(sample.sources ?? []),
    metadata: hashJson(sample.metadata),
    identity: hashJson([sample.id ?? "a", sample.session ?? "s", sample.author]),
  },
  act: ({ client, put }) =>
    Effect.map(put(sample), (locator) =>
      Effect.map(client.recall({ locator, whole: true }), ({ text, provenance: of }) => ({
        text: text === null ? null : hashText(text),
        range: of && [of.start, of.end],
        sources: hashJson(of?.sources),
        metadata: hashJson(of?.metadata),
        identity: hashJson([of?.documentId, of?.session, of?.author]),
      })),
    ),
});

const aroundHit = (name: string, sample: Sample): Scenario => ({
  id: `${name}/window`,
  moments: ["running", "stopped"],
  expected: { sameAsSource: true, holdsMatch: true, sources: hashJson(sample.sources ?? []) },
  act: ({ client, project, put }) =>
    Effect.as(
      put(sample),
      Effect.gen(function* () {
        const [hit] = (yield* client.search({ query: LANDMARK, project, waitMs: 60_000 })).hits;
        const { text, provenance: of } = yield* client.recall({ locator: hit?.locator ?? "" });
        if (text === null || of === null) return {};
        return {
          range: [of.start, of.end],
          sameAsSource: Buffer.from(sample.text).subarray(of.start, of.end).equals(Buffer.from(text)),
          holdsMatch: text.includes(LANDMARK),
          sources: hashJson(of.sources),
        };
      }),
    ),
});

export const fidelityScenarios = (): ReadonlyArray<Scenario> => [
  ...Object.entries(samples()).flatMap(([name, sample]) => [whole(name, sample, MOMENTS), aroundHit(name, sample)]),
  whole("empty", { text: "" }, MOMENTS),
  whole("in-parts", { kind: "tool-result", text: numberedLines(LIMITS.textBytes + 70_000, `é${" ".repeat(500)}`) }, [
    "stopped",
  ]),
];
