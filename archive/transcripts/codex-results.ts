/** The output of a Codex tool call, which is wrapped in one of several ways and has no error flag. */
import { type Fields, fieldsOf, parseFields } from "./fields.js";
import { textOf } from "./plain-text.js";

const HEADED = /^(?:Command: |Chunk ID: |Exit code: |Wall time|Script (?:completed|failed|running))/;
const HEADER_END = /^Wall time.*\n(?:.*\n){0,3}?Output:(?:\n+|$)/m;

const withExitCode = (text: string, code: unknown, metadata: Fields = {}): { text: string; metadata: Fields } => ({
  text,
  metadata: typeof code === "number" ? { exitCode: code, isError: code !== 0 || undefined, ...metadata } : metadata,
});

export const unwrapOutput = (
  output: unknown,
): { readonly raw: string; readonly text: string; readonly metadata: Fields } => {
  const raw = textOf(fieldsOf(output).content ?? output);
  const wrapped = raw.startsWith('{"output":') ? parseFields(raw) : undefined;
  if (typeof wrapped?.output === "string")
    return { raw, ...withExitCode(wrapped.output, fieldsOf(wrapped.metadata).exit_code) };

  const end = HEADED.test(raw) ? HEADER_END.exec(raw) : null;
  if (end === null) return { raw, text: raw, metadata: {} };
  const header = raw.slice(0, end.index + end[0].length);
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)$/m.exec(header)?.[1];
  // The rest of the output comes in the results of later calls, which name this process.
  const running = /^(?:Process running with session|Script running with cell) ID (\d+)$/m.exec(header)?.[1];
  const metadata = { process: running, ...(header.startsWith("Script failed") && { isError: true }) };
  return { raw, ...withExitCode(raw.slice(header.length), code && Number(code), metadata) };
};
