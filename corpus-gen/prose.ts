/** What users and agents say to each other. */
import { filled, oneOf, phrases, type TextWriter } from "./grammar.js";
import type { Topic } from "./topic.js";
import { capitalized } from "./vocabulary.js";

const thing = phrases(`
  the <noun> | the <noun> <noun> | the <adj> <noun> | each <noun> | this <noun> | our <noun> <noun> | <noun>s
  all <adj> <noun>s | its <noun> | any <adj> <noun> | the <noun> of the <noun> | \`<fn>\` | \`<Type>\` | \`<var>\`
  that <noun> | the <noun> in \`<file>\` | those <noun>s | one <noun> per <noun> | the other <noun>s | it
`);
const where = phrases(
  `in <thing> | for <thing> | from <thing> | with <thing> | to <thing> | on <thing> | without <thing> | at startup
  instead of <thing> | before we <verb> <thing> | after <thing> | by default | in <file> | as well | again | first
  on line <line> | through <thing> | inside <thing> | right now | in both places | since <sha> | under load | twice
  as part of <thing> | by hand | in production | on my machine | over time | at the same time | more than <n> times`,
  { thing },
);
const fact = phrases(
  `<thing> is <adj> | <thing> does not <verb> <thing> | we <verb> <thing> <where> | <thing> already has <thing>
  <thing> should <verb> <thing> <where> | there is no <noun> <where> | <thing> was <adj> <where> | <thing> fails <where>
  <thing> can be <adj> or <adj> | nothing uses <thing> <where> | <thing> still depends on <thing> | <thing> looks <adj>
  <thing> will <verb> <thing> | <thing> returns <thing> <where> | <thing> only works <where> | <n> <noun>s are <adj>
  <thing> gets called <where> | <thing> never reaches <thing> | they <verb> <thing> <where> | <thing> needs <thing>
  <thing> takes about <line> ms | <thing> has been moved <where> | <thing> might break <thing> | <thing> passes <where>
  <thing> is defined <where> | <thing> keeps growing | <thing> and <thing> disagree | <thing> contains <thing>`,
  { thing, where },
);
const link = phrases("because | so | but | and | when | unless | although | which means | while | even if | until");
const action = phrases("<verb> <thing> | <verb> <thing> <where> | <verb> and <verb> <thing>", { thing, where });
const slots = { thing, where, fact, link, action };

const sentences = (alternatives: string): TextWriter => {
  const write = phrases(alternatives, slots);
  return (topic) => capitalized(write(topic));
};

export const statement: TextWriter = sentences("<fact>. | <fact>, <link> <fact>.");

const userSentence: TextWriter = sentences(`
  can you <action>? | please <action>. | <action>. | why is <thing> <adj>? | I think <fact>. | <fact>, <link> <fact>.
  actually, <action>. | what happens if we <action>? | let's <action>. | do we need to <action>? | <fact>.
  it seems that <fact>. | no, <fact>. | don't <action> yet. | how does <thing> work <where>? | ok, now <action>.
  I'd rather <action>, <link> <fact>. | make sure that <fact>. | where do we <action>? | could it be that <fact>?
  not sure whether <fact>. | we decided to <action>. | remember that <fact>. | thanks! next, <action>.
`);

export const assistantSentence: TextWriter = sentences(`
  I'll <action>. | let me <action>. | now I need to <action>. | <fact>, <link> <fact>. | <fact>. | I see that <fact>.
  the cause is that <fact>. | this means <fact>. | that confirms <fact>. | one option is to <action>.
  next I will <action>, then <action>. | according to <thing>, <fact>. | done: <fact>. | however, <fact>.
  should I also <action>? | it turns out <fact>, <link> <fact>. | to be safe, I would <action>. | note that <fact>.
  as far as I can tell, <fact>. | the simplest fix is to <action>. | good news: <fact>. | otherwise <fact>.
`);

const acknowledgement = phrases(
  "yes | go ahead | continue | ok, do it | commit that | thanks | try again | looks good",
);

const markdownLine = oneOf(
  [
    "\n## <Noun> <noun>s\n",
    "- **<Noun> <noun>**: <statement>",
    "- `<file>`: <action>",
    "- ✅ `<fn>` → `<Type>`",
    "| `<var>` | <adj> | <n> |",
    "\n<sentence> <sentence>\n",
    "<sentence>",
  ],
  { ...slots, statement, sentence: assistantSentence },
);

const SHORTEST_SENTENCE = 20;
const LONGEST_PARAGRAPH = 400;

const message = (topic: Topic, sentence: TextWriter, length: number): string =>
  length <= LONGEST_PARAGRAPH
    ? filled(topic, sentence, length - SHORTEST_SENTENCE, " ")
    : `${sentence(topic)}\n${filled(topic, markdownLine, length - SHORTEST_SENTENCE, "\n")}`;

/** Every 5th percentile of a message's length. Real messages are longer at the top, but these stay in one window. */
const USER_LENGTHS = [2, 8, 14, 22, 30, 38, 48, 60, 75, 90, 105, 130, 165, 210, 280, 400, 600, 950, 1600, 2400, 3200];
const ASSISTANT_LENGTHS = [
  10, 25, 35, 45, 55, 65, 78, 92, 108, 125, 145, 168, 195, 230, 280, 350, 450, 600, 830, 1600, 3200,
];

export const userMessage: TextWriter = (topic) => {
  const length = topic.random.fromQuantiles(USER_LENGTHS);
  return length < SHORTEST_SENTENCE ? acknowledgement(topic) : message(topic, userSentence, length);
};

export const assistantMessage: TextWriter = (topic) =>
  message(topic, assistantSentence, topic.random.fromQuantiles(ASSISTANT_LENGTHS));
