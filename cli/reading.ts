/** The flags that say how a data set is read. */
import { Either } from "effect";
import { ROLES } from "../datasets/tables/columns.js";
import { type Columns, Protocol } from "../schemas/evaluation/origin.js";
import { suggestion } from "../schemas/input-error.js";
import { type CliParameter, choice, Flag, mapParameter, text, type ValueType } from "./parameters.js";

const column: ValueType<Columns> = {
  label: "ROLE=NAME",
  parse: (word) => {
    const [, given, name] = /^([^=]*)=(.+)$/s.exec(word) ?? [];
    if (given === undefined) return Either.left(`--column takes ROLE=NAME, as in question=Frage, and not "${word}"`);
    const role = ROLES.find((one) => one === given);
    return role
      ? Either.right({ [role]: name })
      : Either.left(`--column has no role "${given}"; ${suggestion(given, ROLES)}`);
  },
};

const columns: CliParameter<Columns | undefined> = mapParameter(
  Flag.repeated("column", column, "For tables: the column that has this role, as in question=Frage"),
  (given) => (given.length === 0 ? undefined : given.reduce((all, one) => Object.assign(all, one), {})),
);

export const tableOptions = {
  documents: Flag.optional("documents", text("PATH"), "For a table of questions: a folder of text files, or a table"),
  columns,
} as const;

export const readingOptions = {
  ...tableOptions,
  protocol: Flag.optional(
    "protocol",
    choice(Protocol.literals),
    "For LongMemEval: read it as its authors' script does",
  ),
} as const;
