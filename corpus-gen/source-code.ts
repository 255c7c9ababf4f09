/** Source code and its stack traces, in each language that a project may use. */
import { oneOf, phrases, type TextWriter } from "./grammar.js";
import { statement } from "./prose.js";
import { times } from "./random.js";
import type { Language } from "./topic.js";

const value = phrases(`
  <var> | <var>.<var> | <fn>(<var>) | <var>.<fn>(<var>, <var>) | "<noun>" | <n> | <fn>() | <var>[<var>] | <var> + <n>
`);

export const errorMessage: TextWriter = phrases(`
  failed to <verb> <noun> | <adj> <noun> in <noun> | cannot <verb> <adj> <noun> | <noun> <noun> not found
  timed out waiting for <noun> | expected <n> <noun>s, got <n> | <var> must not be <adj>
`);

interface Dialect {
  /** A function is an opening, some steps and an ending. */
  readonly openings: ReadonlyArray<string>;
  readonly steps: ReadonlyArray<string>;
  readonly ending: string;
  /** A stack trace is frames between a top and a bottom. */
  readonly trace: readonly [top: string, frame: string, bottom: string];
}

const TYPESCRIPT: Dialect = {
  openings: [
    "export async function <fn>(<var>: <Type>, <var>: string): Promise<<Type>> {",
    "/**\n * <statement>\n */\nexport function <fn>(<var>: <Type>): <Type> | undefined {",
    'import { <fn>, type <Type> } from "@/<file>";\n\nfunction <fn>(<var>: number) {',
    "export interface <Type> {\n  readonly <var>: string;\n  readonly <var>?: <Type>;\n}\n\nfunction <fn>() {",
  ],
  steps: [
    "  const <var> = <value>;",
    "  const <var> = await this.<var>.<fn>(<value>);",
    "  // <statement>",
    '  if (<var> === undefined) {\n    throw new Error("<error>");\n  }',
    "  if (!<value>) {\n    return <value>;\n  }",
    "  for (const <var> of <var>) {\n    <var>.push(<value>);\n  }",
    "  expect(<value>).toEqual(<value>);",
    '  try {\n    await <fn>(<var>);\n  } catch (error) {\n    logger.warn("<error>", { error });\n  }',
    "  const <var> = {\n    <var>: <value>,\n    <var>: <value>,\n  };",
  ],
  ending: "  return <value>;\n}\n",
  trace: [
    "<Type>Error: <error>",
    "    at <Type>.<fn> (<root>/<file>:<line>:<n>)",
    "    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)",
  ],
};

const PYTHON: Dialect = {
  openings: [
    'def <fn>(<var>: <Type>, <var>: str) -> <Type>:\n    """<statement>"""',
    "async def <fn>(self, <var>: Optional[<Type>] = None) -> None:",
    "from <noun>.<noun> import <Type>, <fn>\n\n\ndef test_<fn>(<var>):",
    "@dataclass\nclass <Type>:\n    <var>: int\n    <var>: list[<Type>]\n\n\ndef <fn>():",
  ],
  steps: [
    "    <var> = <value>",
    "    self.<var> = self.<fn>(<var>=<value>)",
    "    # <statement>",
    '    if <var> is None:\n        raise ValueError("<error>")',
    "    if not isinstance(<var>, <Type>):\n        return <value>",
    "    for <var> in <var>:\n        <var>.append(<value>)",
    "    assert <value> == <value>",
    '    try:\n        <fn>(<var>)\n    except KeyError as error:\n        logger.warning("<error>: %s", error)',
    '    <var> = {\n        "<var>": <value>,\n        "<var>": <value>,\n    }',
  ],
  ending: "    return <value>\n\n",
  trace: [
    "Traceback (most recent call last):",
    '  File "<root>/<file>", line <line>, in <fn>\n    <var> = <value>',
    "<Type>Error: <error>",
  ],
};

const GO: Dialect = {
  openings: [
    "func <fn>(ctx context.Context, <var> *<Type>) (*<Type>, error) {",
    "// <statement>\nfunc (s *<Type>) <fn>(<var> string) (int, error) {",
    "type <Type> struct {\n\t<var> string\n\t<var> []<Type>\n}\n\nfunc <fn>() (bool, error) {",
  ],
  steps: [
    "\t<var> := <value>",
    '\t<var>, err := <fn>(ctx, <value>)\n\tif err != nil {\n\t\treturn nil, fmt.Errorf("<error>: %w", err)\n\t}',
    "\t// <statement>",
    "\tif len(<var>) == 0 {\n\t\treturn <value>, nil\n\t}",
    "\tfor _, <var> := range <var> {\n\t\t<var> = append(<var>, <value>)\n\t}",
    "\trequire.Equal(t, <value>, <value>)",
    "\tdefer <var>.<fn>()",
    "\t<var> := &<Type>{\n\t\t<var>: <value>,\n\t\t<var>: <value>,\n\t}",
  ],
  ending: "\treturn <value>, nil\n}\n",
  trace: [
    "panic: <error>\n\ngoroutine <n> [running]:",
    "<noun>.(*<Type>).<fn>(...)\n\t<root>/<file>:<line>",
    "exit status 2",
  ],
};

const slots = { value, statement, error: errorMessage };

const byLanguage = (make: (dialect: Dialect) => TextWriter): TextWriter => {
  const writers: Record<Language, TextWriter> = { ts: make(TYPESCRIPT), py: make(PYTHON), go: make(GO) };
  return (topic) => writers[topic.language](topic);
};

const sandwich = (tops: ReadonlyArray<string>, middles: ReadonlyArray<string>, bottom: string): TextWriter => {
  const [open, step, close] = [oneOf(tops, slots), oneOf(middles, slots), oneOf([bottom], slots)];
  return (topic) => [open(topic), ...times(topic.random.between(2, 8), () => step(topic)), close(topic)].join("\n");
};

export const codeStep: TextWriter = byLanguage(({ steps }) => oneOf(steps, slots));
export const codeFunction: TextWriter = byLanguage(({ openings, steps, ending }) => sandwich(openings, steps, ending));
export const stackTrace: TextWriter = byLanguage(({ trace: [top, frame, bottom] }) => sandwich([top], [frame], bottom));
