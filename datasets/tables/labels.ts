/**
 * Joins a table's labels to the documents, which pass by once. People name a file in many ways, so an id that is no
 * document's counts if it can mean only one.
 */
import { Either } from "effect";
import type { DocumentId, ProjectId } from "../../schemas/document.js";
import type { SuiteDocument } from "../../schemas/evaluation/suite.js";
import { suggestion } from "../../schemas/input-error.js";
import { comparable } from "../../text/answers.js";
import { listed } from "./columns.js";
import { passageFinder } from "./passages.js";

const SEPARATOR = /[;,|\n]/;
/** A suggestion compares the id with each of these. */
const MOST_SUGGESTED = 10_000;

/** Without case, a folder's own notation, and the `.0` that a number gains in a column with gaps. */
const loosely = (id: string): string =>
  id
    .normalize()
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/^\.?\//, "")
    .replace(/^(\d+)\.0$/, "$1");

/** The ways to cut a cell into ids, the most cautious first. */
const readingsOf = (cell: string): ReadonlyArray<ReadonlyArray<string>> =>
  [[cell], cell.split(/[;|\n]/), cell.split(SEPARATOR), cell.split(/[\s;,|]/)].map((parts) =>
    parts.map((part) => part.trim()).filter(Boolean),
  );

const add = <A>(map: Map<string, Set<A>>, key: string, value: A): void => {
  map.set(key, (map.get(key) ?? new Set<A>()).add(value));
};

export interface Wanted {
  /** Cells that name documents. */
  readonly cells: ReadonlyArray<string>;
  readonly quotes: ReadonlyArray<string>;
  readonly answers: ReadonlyArray<string>;
}

export class LabelIndex {
  readonly #ids = new Map<string, Set<DocumentId>>();
  /** By project and then a loose name that some cell has, the documents that go by it. */
  readonly #named = new Map<string, Set<DocumentId>>();
  readonly #quoting = new Map<string, Set<DocumentId>>();
  readonly #heldAnswers = new Set<string>();
  readonly #names: ReadonlySet<string>;
  readonly #quotes: ReadonlySet<string>;
  readonly #find: ((text: string) => ReadonlySet<string>) | undefined;

  /** `folder` is given where the documents are its files. */
  constructor(
    { cells, quotes, answers }: Wanted,
    private readonly folder: { readonly name: string; readonly files: ReadonlyArray<string> } | undefined,
  ) {
    this.#names = new Set(cells.flatMap(readingsOf).flat().map(loosely));
    this.#quotes = new Set(quotes.map(comparable));
    const passages = [...this.#quotes, ...answers.map(comparable)];
    this.#find = passages.length > 0 ? passageFinder(passages) : undefined;
  }

  add({ id, project, text }: SuiteDocument): void {
    add(this.#ids, project, id);
    for (const name of this.#namesOf(id)) if (this.#names.has(name)) add(this.#named, `${project}\0${name}`, id);
    for (const passage of this.#find?.(comparable(text)) ?? []) {
      this.#heldAnswers.add(`${project}\0${passage}`);
      if (this.#quotes.has(passage)) add(this.#quoting, `${project}\0${passage}`, id);
    }
  }

  projects(): ReadonlyArray<string> {
    return [...this.#ids.keys()];
  }

  hasProject(project: ProjectId): boolean {
    return this.#ids.has(project);
  }

  holdsAnswer(project: ProjectId, answer: string): boolean {
    return this.#heldAnswers.has(`${project}\0${comparable(answer)}`);
  }

  quoting(project: ProjectId, quote: string): ReadonlySet<DocumentId> {
    return this.#quoting.get(`${project}\0${comparable(quote)}`) ?? new Set();
  }

  /** The documents that a cell names. A `Left` says why it names none for certain. */
  resolve(project: ProjectId, cell: string): Either.Either<ReadonlyArray<DocumentId>, string> {
    const readings = readingsOf(cell);
    if (/^\d{1,3}(,\d{3})+$/.test(cell) && this.#matches(project, cell).length === 0)
      return Either.left(`"${cell}" may be one number or several; write it without the comma, or with a semicolon`);
    const known = (name: string): boolean => this.#matches(project, name).length > 0;
    const names = readings.find((parts) => parts.length > 0 && parts.every(known)) ?? [cell];
    return Either.all(
      names.map((name) => {
        const [id, ...others] = this.#matches(project, name);
        if (id !== undefined && others.length === 0) return Either.right(id);
        if (id !== undefined)
          return Either.left(`${listed([name])} may be any of ${listed([id, ...others])}; write one in full`);
        const unknown = readings[2]?.find((part) => !known(part)) ?? name;
        const unread = this.folder?.files.find((file) => this.#namesOf(file).includes(loosely(unknown)));
        if (unread !== undefined) return Either.left(`${listed([unread])} holds no text, so it is no document`);
        const ids = [...(this.#ids.get(project) ?? [])].slice(0, MOST_SUGGESTED);
        return Either.left(`no document has the id ${listed([unknown])}; ${suggestion(unknown, ids)}`);
      }),
    );
  }

  /** A file also goes by its path with the folder in front, by its bare name, and by each without the extension. */
  #namesOf(id: string): ReadonlyArray<string> {
    if (this.folder === undefined) return [loosely(id)];
    const paths = [id, `${this.folder.name}/${id}`, id.slice(id.lastIndexOf("/") + 1)].map(loosely);
    return [...paths, ...paths.map((path) => path.replace(/\.[^./]+$/, ""))];
  }

  #matches(project: ProjectId, name: string): ReadonlyArray<DocumentId> {
    const alike = [...(this.#named.get(`${project}\0${loosely(name)}`) ?? [])];
    const exact = alike.filter((id) => id === name);
    return exact.length > 0 ? exact : alike;
  }
}
