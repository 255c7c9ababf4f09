/** What a report must name for the compiler's figures to be compared with those of another run. */
import { compilerManifest } from "../../corpus-gen/repositories.js";
import { TOKENIZER } from "../../schemas/compiler/packet.js";

/** Raise it when the same packet would get another score. */
const EVALUATOR_VERSION = 1;

export const compilerVersions = (): Readonly<Record<string, string>> => ({
  "compiler-fixtures": String(compilerManifest().version),
  "compiler-evaluator": String(EVALUATOR_VERSION),
  tokenizer: TOKENIZER,
  model: "none",
});
