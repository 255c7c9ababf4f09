/** Tool calls and what tools print: listings, diffs, test runs, logs, searches and JSON. */
import { filled, oneOf, phrases, type TextWriter } from "./grammar.js";
import { assistantSentence, statement } from "./prose.js";
import { codeFunction, codeStep, errorMessage, stackTrace } from "./source-code.js";
import { narrowed, type Topic } from "./topic.js";

const firstLine = (text: string): string => text.split("\n", 1).join("");
const prefixed =
  (prefix: string): TextWriter =>
  (topic) =>
    prefix + codeStep(topic).replaceAll("\n", `\n${prefix}`);

const slots = {
  statement,
  sentence: assistantSentence,
  error: errorMessage,
  trace: stackTrace,
  kept: prefixed(" "),
  added: prefixed("+"),
  removed: prefixed("-"),
  code: (topic: Topic): string => firstLine(codeStep(topic)),
  level: phrases("INFO | INFO | INFO | DEBUG | DEBUG | WARN"),
};

/** Writes about `length` characters of one kind of output. */
type Output = (topic: Topic, length: number) => string;

const repeating = (...templates: ReadonlyArray<string>): Output => {
  const piece = oneOf(templates, slots);
  return (topic, length) => filled(topic, piece, length, "\n");
};

const source: Output = (topic, length) => filled(topic, codeFunction, length, "\n");

const numberedSource: Output = (topic, length) => {
  const first = topic.random.zipf(900) + 1;
  return source(topic, length * 0.8)
    .split("\n")
    .map((line, at) => `${String(first + at).padStart(6)}\t${line}`)
    .join("\n");
};

const hunks = repeating(
  "@@ -<line>,<n> +<line>,<n> @@ <fn>\n<kept>\n<removed>\n<added>\n<kept>",
  "<added>\n<added>",
  "<kept>\n<removed>",
);

const diff: Output = (topic, length) => {
  const file = topic.random.pick(topic.files);
  const index = `index ${topic.random.hex(7)}..${topic.random.hex(7)} 100644`;
  return `diff --git a/${file} b/${file}\n${index}\n--- a/${file}\n+++ b/${file}\n${hunks(topic, length)}`;
};

const testRun = repeating(
  " ✓ <file> > <fn> > should <verb> the <adj> <noun> (<n> ms)",
  " ✓ <file> > <Type> > does not <verb> <noun>s (<n> ms)",
  "<file>::test_<fn> PASSED",
  "ok  \t<file>\t0.<line>s",
  " FAIL <file> > <fn>\n<trace>",
);

const log = repeating(
  "09:<time> <level> [<Type>] <verb> <noun> <var>=<n> duration=<line>ms",
  "09:<time> <level> [<Type>] GET /api/<noun>s/<line> 200 request=<id>",
  "09:<time> ERROR [<Type>] <error>",
  "<file>:<line>:<n>: warning: '<var>' is declared but never used",
);

const json: Output = (topic, length) => `[\n${jsonItems(topic, length).slice(0, -1)}\n]`;
const jsonItems = repeating(
  '  {\n    "id": "<id>",\n    "name": "<noun>-<noun>",\n    "<var>": <line>,\n    "status": "<adj>"\n  },',
  '  {\n    "path": "<file>",\n    "line": <line>,\n    "symbol": "<fn>",\n    "message": "<error>"\n  },',
  '  {\n    "type": "<Type>",\n    "revision": "<hash>",\n    "<var>": null,\n    "note": "<statement>"\n  },',
);

const search = repeating("<file>:<line>:<code>");
const history = repeating("<sha> <Verb> <adj> <noun> in <Type> (#<line>)", "commit <hash>\n\n    <statement>\n");
const notes = repeating("\n## <Noun> <noun>\n", "<statement> <statement>", "- `<fn>`: <statement>", "<sentence>");

const OUTPUTS = [
  numberedSource,
  numberedSource,
  numberedSource,
  source,
  diff,
  diff,
  testRun,
  log,
  json,
  search,
  history,
  notes,
];
/** Outputs that can end after any line. */
const LINE_OUTPUTS = [testRun, log, search, history, notes];

const PASSAGE_LENGTH = 4096;
const PASSAGE_BREADTH = 24;

/** One kind of output, cut off at exactly `bytes` bytes as a tool's limit would cut it. It moves on as it goes. */
export const toolResult = (topic: Topic, bytes: number): string => {
  const output = topic.random.pick(OUTPUTS);
  const passage: TextWriter = () => output(narrowed(topic, PASSAGE_BREADTH), Math.min(bytes, PASSAGE_LENGTH));
  const buffer = Buffer.alloc(bytes, "\n");
  // `write` leaves out a character that does not fit whole.
  buffer.write(filled(topic, passage, bytes, "\n"));
  return buffer.toString();
};

/** Every 10th percentile of the least size of a result that fits one window. Its last line is then finished. */
const SHORT_RESULT_BYTES = [1, 10, 40, 80, 125, 190, 350, 650, 1200, 2000, 2600];

/** About the size of one function, which is the least that a listing or a diff shows. */
const SHORTEST_LISTING = 500;

export const shortToolResult: TextWriter = (topic) => {
  const length = topic.random.fromQuantiles(SHORT_RESULT_BYTES);
  return topic.random.pick(length < SHORTEST_LISTING ? LINE_OUTPUTS : OUTPUTS)(topic, length);
};

const command = phrases(`
  git diff <sha> -- <file> | git log --oneline -<n> <file> | grep -rn <fn> src | make test ONLY=<file> | git status
  git add <file> && git commit -m '<Verb> <adj> <noun>' | ls -la <root>/<noun> | make lint build
`);
const quoted =
  (length: number): TextWriter =>
  (topic) =>
    JSON.stringify(filled(topic, codeStep, topic.random.below(length), "\n"));

export const toolCall: TextWriter = oneOf(
  [
    '{"command":"<command>","description":"<Verb> the <adj> <noun>"}',
    '{"command":"cd <root> && <command> && <command>","description":"<Verb> <noun>s and <verb> the <noun>"}',
    '{"command":"<command>"}',
    '{"file_path":"<root>/<file>"}',
    '{"file_path":"<root>/<file>","offset":<line>,"limit":<n>}',
    '{"pattern":"<fn>|<Type>","path":"<root>/<file>","output_mode":"content"}',
    '{"file_path":"<root>/<file>","old_string":<short>,"new_string":<short>}',
    '{"file_path":"<root>/<file>","old_string":<short>,"new_string":<long>}',
  ],
  { command, short: quoted(400), long: quoted(1600) },
);
