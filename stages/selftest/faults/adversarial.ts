/** Faults in how the real compiler treats memories, edits and renames, on the scenarios of one language. */
import { Effect } from "effect";
import type { Compiler } from "../../../api/compiler.js";
import type { SymbolChange } from "../../../schemas/compiler/code.js";
import type { Withheld } from "../../../schemas/compiler/memory.js";
import { adversarial, adversarialChecks } from "../../compiler/adversarial.js";
import { SPECIMENS } from "../../compiler/specimens.js";
import { openWorkshop } from "../../compiler/workshop.js";
import { checkTrial } from "../check-trial.js";
import type { Plant } from "../fault.js";
import { defineRig, type Rig } from "../rig.js";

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

export const ADVERSARIAL_RIG: Rig = defineRig<Compiler>({
  name: "adversarial",
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({
        ...adversarial,
        cases: (context) =>
          Effect.map(openWorkshop(context), ({ compiler, folder }) =>
            adversarialChecks({ compiler: wrap(compiler), folder }, SPECIMENS.slice(0, 1)),
          ),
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
