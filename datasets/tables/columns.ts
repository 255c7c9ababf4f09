/** Which column of a table is what: by the name that the user gave, or else by the names that are usual. */
import { Either, Struct } from "effect";
import { Columns } from "../../schemas/evaluation/origin.js";
import { suggestion } from "../../schemas/input-error.js";

export type Role = keyof Columns;

export const ROLES: ReadonlyArray<Role> = Struct.keys(Columns.fields);

/** What a kind of table may have. */
export interface TableKind {
  readonly required: Role;
  /** The usual names of each role's column, the most telling first. */
  readonly names: Partial<Readonly<Record<Role, ReadonlyArray<string>>>>;
}

const combined = (heads: ReadonlyArray<string>, tails: ReadonlyArray<string>): ReadonlyArray<string> =>
  heads.flatMap((head) => tails.map((tail) => `${head} ${tail}`));

const OF_A_DOCUMENT = ["id", "document id", "doc id", "document", "doc", "file", "source", "path"];

export const QUESTIONS: TableKind = {
  required: "question",
  names: {
    question: ["question", "query", "question text", "query text", "user input", "prompt", "input", "q"],
    id: ["question id", "query id", "case id", "qid", "id"],
    expected: [
      ...combined(["expected", "relevant", "gold"], OF_A_DOCUMENT),
      ...["expected", "gold", "relevant", ...OF_A_DOCUMENT.slice(1), "file name"],
    ],
    relevance: ["relevance", "grade"],
    quotes: ["quote", "expected quote", "gold quote", "evidence", "reference context"],
    answers: ["answer", "expected answer", "gold answer", "ground truth", "expected output", "reference"],
    mustNot: ["must not", "must not return", "must not id", "forbidden", "forbidden id"],
    expectsNothing: ["expects nothing", "expect nothing", "unanswerable"],
    tags: ["tag", "category"],
    project: ["project"],
    before: ["before"],
  },
};

/** A table of questions in which each row brings the text that answers it. */
export const QUESTIONS_WITH_TEXTS: TableKind = {
  required: "question",
  names: { ...QUESTIONS.names, text: ["text", "context", "passage"] },
};

export const DOCUMENTS: TableKind = {
  required: "text",
  names: {
    text: ["text", "content", "body", "page content", "passage", "chunk", "document"],
    documentId: ["id", "document id", "doc id", "path", "file", "file name"],
    title: ["title"],
    documentProject: ["project"],
    session: ["session", "session id"],
    createdAt: ["created at", "timestamp", "date"],
    author: ["author"],
    role: ["role"],
  },
};

/** These may have several columns, such as "answer 1" and "answer 2". */
const LISTS: ReadonlySet<Role> = new Set<Role>(["expected", "quotes", "answers", "mustNot", "tags"]);

/** A cell that is tried as a header may be a whole document. */
const LONGEST_NAME = 200;

const folded = (name: string): string =>
  name
    .slice(0, LONGEST_NAME)
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "") || name.trim();

/** Without case, spaces, punctuation and a plural's ending, and for a list without a number. */
const stem = (name: string, role: Role): string => folded(name).replace(LISTS.has(role) ? /s?\d*$/ : /s$/, "");

const positionsOf = (header: ReadonlyArray<string>, matches: (name: string) => boolean): ReadonlyArray<number> =>
  header.flatMap((name, at) => (matches(name) ? [at] : []));

/** By role, the positions of its columns. */
export type Layout = ReadonlyMap<Role, ReadonlyArray<number>>;

export const findColumns = (header: ReadonlyArray<string>, { names }: TableKind, given: Columns): Layout => {
  const layout = new Map<Role, ReadonlyArray<number>>();
  const roles = ROLES.filter((role) => role in names);
  for (const role of roles) {
    const wanted = given[role];
    if (wanted === undefined) continue;
    const exact = positionsOf(header, (name) => name === wanted);
    layout.set(role, exact.length > 0 ? exact : positionsOf(header, (name) => folded(name) === folded(wanted)));
  }
  const taken = new Set([...layout.values()].flat());
  for (const role of roles.filter((one) => !layout.has(one))) {
    const stems = header.map((name, at) => (taken.has(at) ? "" : stem(name, role)));
    const usual = names[role]?.map((name) => stem(name, role)).find((name) => stems.includes(name));
    layout.set(
      role,
      positionsOf(stems, (name) => name === usual),
    );
  }
  return new Map([...layout].filter(([, positions]) => positions.length > 0));
};

const MOST_NAMES = 12;

export const listed = (names: ReadonlyArray<string>): string =>
  names
    .slice(0, MOST_NAMES)
    .map((name) => JSON.stringify(name.slice(0, 60)))
    .join(", ") + (names.length > MOST_NAMES ? " and others" : "");

export const howToMap = (role: Role): string =>
  `name it with --column ${role}=NAME, or with "columns": {"${role}": "NAME"} in the configuration`;

/** A `Left` says why the table cannot be read with these columns. */
export const checkedLayout = (
  header: ReadonlyArray<string>,
  kind: TableKind,
  given: Columns,
): Either.Either<Layout, string> => {
  const layout = findColumns(header, kind, given);
  if (!layout.has(kind.required) && given[kind.required] === undefined)
    return Either.left(`has no column "${kind.required}" among ${listed(header)}; ${howToMap(kind.required)}`);
  const [twice] = [...layout].find(([role, positions]) => positions.length > 1 && !LISTS.has(role)) ?? [];
  return twice ? Either.left(`has more than one column for "${twice}"; rename all but one`) : Either.right(layout);
};

/** Why a column that the user named is not among those of a table, if one is not. */
export const lackingColumn = (header: ReadonlyArray<string>, kind: TableKind, given: Columns): string | undefined => {
  const layout = findColumns(header, kind, given);
  const role = ROLES.find((one) => one in kind.names && given[one] !== undefined && !layout.has(one));
  const name = role && given[role];
  return name && `has no column "${name}", which is named for "${role}"; ${suggestion(name, header)}`;
};
