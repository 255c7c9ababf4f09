/** Faults round the real compiler, on the first tasks of the frozen corpus. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect } from "effect";
import type { Compiler } from "../../../api/compiler.js";
import { frozenRepositories } from "../../../corpus-gen/repositories.js";
import { DEFAULT_BUDGET, type Packet } from "../../../schemas/compiler/packet.js";
import { frozenChecks, frozenTasks } from "../../compiler/frozen-tasks.js";
import { openWorkshop } from "../../compiler/workshop.js";
import { checkTrial } from "../check-trial.js";
import type { Fault, Plant } from "../fault.js";
import { defineRig, type Rig } from "../rig.js";

const rig = (name: string, tasks: number, faults: ReadonlyArray<Fault<Compiler>>): Rig =>
  defineRig<Compiler>({
    name,
    faults,
    open: (shared) =>
      Effect.gen(function* () {
        const { compiler: real, folder } = yield* openWorkshop(shared);
        const repository = yield* Effect.fromNullable((yield* frozenRepositories)[0]);
        // The repository and its bait are made once, so each trial puts its own compiler behind the same cases.
        let current = real;
        const compiler: Compiler = { ...real, compile: (request) => current.compile(request) };
        const checks = (yield* frozenChecks({ compiler, folder }, repository)).slice(0, tasks);
        return checkTrial((wrap) => {
          current = wrap(real);
          return { ...frozenTasks, cases: () => Effect.succeed(checks) };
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

export const PACKET_RIG: Rig = rig("packets", 10, [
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
    plant: (real, aim) => {
      const overspent = { ...real, ...overspending(1.2)(real, aim) };
      return changing(({ tokens }) => ({ tokens: { ...tokens, used: 1 } }))(overspent, aim);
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

/** A rig of its own, so that the others work while it sleeps. */
export const LATENCY_RIG: Rig = rig("latency", 1, [
  {
    gate: "compiler.latency",
    does: "Stalls for just longer than a task may take",
    plant: ({ compile }, { threshold }) => ({ compile: (request) => Effect.delay(compile(request), threshold + 100) }),
  },
]);
