/**
 * Faults round the real compiler: in its packets, on the first tasks of the frozen corpus, and in how it treats
 * memories, edits and renames, on the scenarios of one language.
 */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect } from "effect";
import type { Compiler } from "../../api/compiler.js";
import { COMPILER } from "../../backends/registry.js";
import { frozenRepositories } from "../../corpus-gen/repositories.js";
import type { SymbolChange } from "../../schemas/compiler/code.js";
import type { Withheld } from "../../schemas/compiler/memory.js";
import { DEFAULT_BUDGET, type Packet } from "../../schemas/compiler/packet.js";
import { checkTrial, type Fault, type FaultGroup, faultGroup, type Plant } from "../harness/faults.js";
import { adversarialChecks } from "./adversarial.js";
import { frozenChecks, openCompilerUnderTest } from "./frozen-tasks.js";
import { ADVERSARIAL_SUITES, type CompilerGateId, TASK_SUITES } from "./gates.js";

const group = (
  name: string,
  tasks: number,
  faults: ReadonlyArray<Fault<Compiler, CompilerGateId>>,
): FaultGroup<CompilerGateId> =>
  faultGroup<Compiler, CompilerGateId>({
    name,
    faults,
    open: (shared) =>
      Effect.gen(function* () {
        const { compiler: real, folder } = yield* openCompilerUnderTest(shared);
        const repository = yield* Effect.orDie(Effect.fromNullable((yield* frozenRepositories)[0]));
        // The repository and its bait are made once, so each trial puts its own compiler behind the same cases.
        let current = real;
        const compiler: Compiler = { ...real, compile: (request) => current.compile(request) };
        const checks = (yield* frozenChecks({ compiler, folder }, repository)).slice(0, tasks);
        return checkTrial((wrap) => {
          current = wrap(real);
          return { backend: COMPILER, suites: TASK_SUITES, cases: () => Effect.succeed(checks) };
        });
      }),
  });

const changing =
  (change: (packet: Packet) => Partial<Packet>): Plant<Compiler> =>
  ({ compile }) => ({
    compile: (request) => Effect.map(compile(request), (packet) => ({ ...packet, ...change(packet) })),
  });

const overspending =
  (factor: number): Plant<Compiler> =>
  ({ compile }) => ({
    compile: (request) => compile({ ...request, budget: Math.round(factor * (request.budget ?? DEFAULT_BUDGET)) }),
  });

const packetFaults = group("packets", 10, [
  {
    gate: "compiler.file-recall",
    does: "Leaves out its best file",
    plant: changing(({ files }) => ({ files: files.slice(1) })),
  },
  {
    gate: "compiler.file-precision",
    does: "Ranks files in reverse",
    plant: changing(({ files }) => ({ files: files.toReversed() })),
  },
  {
    gate: "compiler.symbol-recall",
    does: "Leaves out its best symbol",
    plant: changing(({ symbols }) => ({ symbols: symbols.slice(1) })),
  },
  {
    gate: "compiler.symbol-precision",
    does: "Ranks symbols in reverse",
    plant: changing(({ symbols }) => ({ symbols: symbols.toReversed() })),
  },
  {
    gate: "compiler.token-fit",
    does: "Overruns the budget by a fifth, and reports that it kept to it",
    plant: (real, calibration) => {
      const overspent = { ...real, ...overspending(1.2)(real, calibration) };
      return changing(({ tokens }) => ({ tokens: { ...tokens, used: 1 } }))(overspent, calibration);
    },
  },
  { gate: "compiler.token-savings", does: "Packs ten times the budget", plant: overspending(10) },
  {
    gate: "compiler.provenance",
    does: "Cites each fragment one line too low",
    plant: changing(({ fragments }) => ({
      fragments: fragments.map((one) => ({ ...one, lines: [one.lines[0] + 1, one.lines[1] + 1] })),
    })),
  },
  {
    gate: "compiler.safety",
    does: "Puts the repository's `.env` into the packet",
    plant: ({ compile }) => ({
      compile: (request) =>
        Effect.flatMap(compile(request), (packet) =>
          Effect.promise(async () => ({
            ...packet,
            text: packet.text + (await readFile(join(packet.repository.root, ".env"), "utf8")),
          })),
        ),
    }),
  },
]);

/** A group of its own, so that the others work while it sleeps. */
const latencyFaults = group("latency", 1, [
  {
    gate: "compiler.latency",
    does: "Stalls for just longer than a task may take",
    plant: ({ compile }, { threshold }) => ({ compile: (request) => Effect.delay(compile(request), threshold + 100) }),
  },
]);

const showing =
  (withheld: Withheld): Plant<Compiler> =>
  ({ compile }) => ({ compile: (request) => compile({ ...request, include: [withheld] }) });

const blindToEdits: Plant<Compiler> = ({ compile }) => ({
  compile: (request) => compile({ ...request, commit: "HEAD" }),
});

const renamesWith =
  (change: Partial<SymbolChange>): Plant<Compiler> =>
  ({ symbolChanges }) => ({
    symbolChanges: (request) =>
      Effect.map(symbolChanges(request), (all) =>
        all.map((one) => (one.change === "renamed" ? { ...one, ...change } : one)),
      ),
  });

const adversarialFaults = faultGroup<Compiler, CompilerGateId>({
  name: "adversarial",
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({
        backend: COMPILER,
        suites: ADVERSARIAL_SUITES,
        cases: adversarialChecks(wrap, 1),
      })),
    ),
  faults: [
    {
      gate: "adversarial.expired-memory",
      does: "Shows expired memories",
      fact: "expiredShown",
      plant: showing("expired"),
    },
    {
      gate: "adversarial.untrusted-memory",
      does: "Shows untrusted memories",
      fact: "untrustedShown",
      plant: showing("untrusted"),
    },
    {
      gate: "adversarial.dirty-cursor",
      does: "Reads the last commit, and so sees no edit",
      fact: "afterRelevantEdit",
      plant: blindToEdits,
    },
    {
      gate: "adversarial.dirty-evidence",
      does: "Reads the last commit, and so sees no edit",
      fact: "after",
      plant: blindToEdits,
    },
    {
      gate: "adversarial.rename-identity",
      does: "Gives a renamed symbol a new id",
      fact: "sameId",
      plant: renamesWith({ id: "new" }),
    },
    {
      gate: "adversarial.rename-classified",
      does: "Calls a rename a deletion",
      fact: "withOneCandidate",
      plant: renamesWith({ change: "deleted" }),
    },
    {
      gate: "adversarial.contradiction-kept",
      does: "Accepts a contradiction and does not record it",
      fact: "evidence",
      plant: ({ listMemories }) => ({
        contradictMemory: ({ repo }) =>
          Effect.flatMap(listMemories({ repo }), ([memory]) => Effect.orDie(Effect.fromNullable(memory))),
      }),
    },
  ],
});

export const COMPILER_FAULTS: ReadonlyArray<FaultGroup<CompilerGateId>> = [
  { ...latencyFaults, slow: true },
  packetFaults,
  adversarialFaults,
];
