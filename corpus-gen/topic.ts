/**
 * What a text is about. A project has its own words, files and identifiers; a session dwells on some of them, and a
 * passage on fewer still. This nesting makes terms come in bursts, which is what real postings and compressors see.
 */
import { type Random, times } from "./random.js";
import { ADJECTIVES, anyNoun, camelCase, pascalCase, snakeCase, VERBS, words } from "./vocabulary.js";

export type Language = "ts" | "py" | "go";

export interface Topic {
  readonly random: Random;
  readonly project: string;
  readonly language: Language;
  readonly nouns: ReadonlyArray<string>;
  readonly variables: ReadonlyArray<string>;
  readonly functions: ReadonlyArray<string>;
  readonly types: ReadonlyArray<string>;
  readonly files: ReadonlyArray<string>;
  readonly hashes: ReadonlyArray<string>;
}

const LANGUAGES: ReadonlyArray<Language> = ["ts", "ts", "py", "go"];
const ROOTS = words("src src lib test internal packages app cmd");

export const projectTopic = (random: Random, project: string): Topic => {
  const language = random.pick(LANGUAGES);
  const nouns = times(900, () => anyNoun(random));
  const noun = (): string => (random.chance(0.5) ? random.favour(nouns) : random.pick(nouns));
  const nounPhrase = (): Array<string> => times(random.between(1, 2), noun);
  const identifier = language === "py" ? snakeCase : camelCase;
  const folders = times(40, () => [random.pick(ROOTS), ...nounPhrase()].join("/"));
  return {
    random,
    project,
    language,
    nouns,
    variables: times(900, () => identifier(random.chance(0.2) ? [random.favour(ADJECTIVES), noun()] : nounPhrase())),
    functions: times(900, () => identifier([random.favour(VERBS), ...nounPhrase()])),
    types: times(300, () => pascalCase([noun(), noun()])),
    files: times(
      300,
      () => `${random.favour(folders)}/${nounPhrase().join(language === "ts" ? "-" : "_")}.${language}`,
    ),
    hashes: times(200, () => random.hex(40)),
  };
};

/** A part of `topic` with about `breadth` names of each kind. */
export const narrowed = (topic: Topic, breadth: number): Topic => {
  const { random } = topic;
  const some = (names: ReadonlyArray<string>, count: number): Array<string> =>
    times(count, () => (random.chance(0.3) ? random.favour(names) : random.pick(names)));
  const few = Math.ceil(breadth / 3);
  return {
    ...topic,
    nouns: some(topic.nouns, breadth),
    variables: some(topic.variables, breadth),
    functions: some(topic.functions, breadth),
    types: some(topic.types, few),
    files: some(topic.files, few),
    hashes: some(topic.hashes, few),
  };
};
