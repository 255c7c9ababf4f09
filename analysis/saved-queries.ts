/**
 * Queries kept in `.sql` files. The first comment line is the question that one answers. A line such as
 * `-- $name = default: meaning` declares a parameter, and `$name!` one that must be given.
 */
import { readdirSync } from "node:fs";
import { Either } from "effect";
import { InputError } from "../schemas/input-error.js";
import { packagePath } from "../schemas/package.js";
import { packagedSql } from "./duckdb.js";

export interface Parameter {
  readonly name: string;
  readonly meaning: string;
  readonly default: string | null;
  readonly required: boolean;
}

export interface SavedQuery {
  readonly name: string;
  readonly question: string;
  readonly parameters: ReadonlyArray<Parameter>;
  readonly sql: string;
}

export type Values = Readonly<Record<string, string | null>>;

const DECLARATION = /^-- \$(\w+)(!)?(?: = (\S+))?: (.*)$/gm;

const read = (name: string): SavedQuery => {
  const sql = packagedSql(`saved/${name}`);
  const parameters = Array.from(sql.matchAll(DECLARATION), ([, parameter = "", required, preset, meaning = ""]) => {
    return { name: parameter, meaning, default: preset ?? null, required: required !== undefined };
  });
  return { name, question: sql.slice("-- ".length, sql.indexOf("\n")), parameters, sql };
};

export const savedQueries = (): ReadonlyArray<SavedQuery> =>
  readdirSync(packagePath("analysis", "sql", "saved"))
    .filter((file) => file.endsWith(".sql"))
    .sort()
    .map((file) => read(file.slice(0, -".sql".length)));

/** The value of each of the query's parameters, from those given and the defaults. */
export const valuesFor = ({ name, parameters }: SavedQuery, given: Values): Either.Either<Values, InputError> => {
  const names = parameters.map((parameter) => parameter.name);
  const unknown = Object.keys(given).find((key) => !names.includes(key));
  if (unknown !== undefined) {
    const reason = `${name} has no parameter "${unknown}"; it takes ${names.join(", ") || "none"}`;
    return Either.left(new InputError({ reason }));
  }
  const missing = parameters.find((parameter) => parameter.required && given[parameter.name] === undefined);
  if (missing !== undefined)
    return Either.left(new InputError({ reason: `${name} needs --param ${missing.name}=VALUE: ${missing.meaning}` }));
  return Either.right(Object.fromEntries(parameters.map((one) => [one.name, given[one.name] ?? one.default])));
};
