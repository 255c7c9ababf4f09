/**
 * The lexical-history suite: questions, in new words, about what was said once in a long history. Each episode befalls
 * two services of a project and each service has many episodes, so neither the matter nor the name alone finds the gold.
 */
import { Array as Arrays, Schema } from "effect";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { oneOf, phrases, type Slots } from "../grammar.js";
import { inTurn, Random } from "../random.js";
import { codeStep } from "../source-code.js";
import { projectTopic, type Topic } from "../topic.js";
import { BACKDROP, type Episode, EpisodeCategory, packagedJson } from "../wordings.js";
import { assemble, type DraftSession, type DraftTurn } from "./assembly.js";

const CATEGORIES = packagedJson("wordings", "lexical-history", Schema.Array(EpisodeCategory));

type Service = readonly [name: string, nickname: string];

const SERVICES_PER_EPISODE = 2;
const EXCHANGES_PER_SESSION = 4;
const NICKNAME_SHARE = 0.25;

const FACTS: Slots = {
  few: ({ random }) => String(random.between(4, 9)),
  some: ({ random }) => String(5 * random.between(3, 18)),
  many: ({ random }) => String(50 * random.between(4, 40)),
  team: phrases("platform | integrations | data | reliability | core services"),
  month: phrases("March | May | September | November"),
};

/** One episode as it befalls one service. */
interface Occurrence {
  readonly topic: Topic;
  readonly category: EpisodeCategory;
  readonly episode: Episode;
  readonly service: Service;
  /** Picks the question and the decoy, so that every wording is used equally often. */
  readonly round: number;
}

type Exchange = ReadonlyArray<DraftTurn>;

const say = (topic: Topic, name: string, templates: ReadonlyArray<string>): string =>
  oneOf(templates, { ...FACTS, it: () => `the ${name}` })(topic);

/** The agent reads a file of the service, now and then. */
const lookAround = (topic: Topic, name: string): Exchange => {
  if (topic.random.chance(0.6)) return [];
  const file = `services/${name.toLowerCase().replace(" ", "-")}/${topic.random.pick(topic.files)}`;
  return [
    { speaker: "tool-call", text: JSON.stringify({ file_path: file }) },
    { speaker: "tool-result", text: `${codeStep(topic)}\n${codeStep(topic)}` },
  ];
};

const padded = (random: Random, text: string): string =>
  [random.chance(0.4) && random.pick(BACKDROP.openings), text, random.chance(0.4) && random.pick(BACKDROP.closings)]
    .filter(Boolean)
    .join(" ");

const telling = ({ topic, category, episode, service: [name, nickname], round }: Occurrence): Exchange => {
  const { random } = topic;
  const evidence = say(topic, name, episode.answers);
  const byNickname = random.chance(NICKNAME_SHARE);
  const answers = {
    query: say(topic, byNickname ? nickname : name, [inTurn(episode.questions, round)]),
    evidence,
    tags: [category.tag, byNickname ? "by-nickname" : "by-name"],
  };
  const gold: DraftTurn = { speaker: category.teller, text: padded(random, evidence), answers };
  const lead = say(topic, name, [episode.lead]);
  const reply = random.pick(BACKDROP.replies);
  return category.teller === "assistant"
    ? [{ speaker: "user", text: lead }, ...lookAround(topic, name), gold]
    : [{ speaker: "assistant", text: lead }, gold, { speaker: "assistant", text: reply }];
};

/** A routine report makes a decoy as long as an answer, so that length does not tell them apart. */
const decoy = ({ topic, episode, service: [name], round }: Occurrence): Exchange => {
  const remark = `${say(topic, name, [inTurn(episode.decoys, round)])} ${say(topic, name, BACKDROP.routineReports)}`;
  return [
    { speaker: "user", text: say(topic, name, BACKDROP.chores) },
    ...lookAround(topic, name),
    { speaker: "assistant", text: padded(topic.random, remark) },
  ];
};

const history = (
  topic: Topic,
  categories: ReadonlyArray<EpisodeCategory>,
  services: ReadonlyArray<Service>,
  product: number,
): Array<DraftSession> => {
  const { random, project } = topic;
  const occurrences = categories.flatMap((category) =>
    category.episodes.flatMap((episode) =>
      random
        .shuffled(services)
        .slice(0, SERVICES_PER_EPISODE)
        .map((service, at) => ({ topic, category, episode, service, round: product * SERVICES_PER_EPISODE + at })),
    ),
  );
  // A session stays with one service, and mixes matters of weight with routine.
  return services.flatMap((service) => {
    const own = occurrences.filter((occurrence) => occurrence.service === service);
    const exchanges = random.shuffled([...own.map(telling), ...own.map(decoy)]);
    return Arrays.chunksOf(exchanges, EXCHANGES_PER_SESSION).map((some) => ({ project, turns: some.flat() }));
  });
};

export const lexicalHistory = (
  seed: number,
  categories: ReadonlyArray<EpisodeCategory> = CATEGORIES,
): Array<SuiteLine> => {
  const random = new Random(seed, "lexical-history");
  const sessions = Object.entries(BACKDROP.products).flatMap(([product, services], number) =>
    history(projectTopic(random, `lexical-history-${seed}-${product}`), categories, services, number),
  );
  const header = {
    name: "lexical-history",
    description: "Questions about past decisions, incidents, settings, procedures and instructions, in new words.",
    labels: "Model-labelled: a model wrote each fact with its questions and decoys, and the generator places them.",
  };
  return assemble(random, header, sessions);
};
