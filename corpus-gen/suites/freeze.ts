/** Writes the frozen suites and their manifest from the generators. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SuiteLine } from "../../schemas/evaluation/suite.js";
import { fingerprintOf, MANIFEST_FILE, type Manifest } from "./frozen.js";
import { FROZEN_SUITES, SUITE_GENERATORS, suiteText, UNCOMMITTED_SUITES } from "./generators.js";

const FROZEN_SEED = 1;

export const freezeSuites = (folder: string): void => {
  const entries = FROZEN_SUITES.map((name) => {
    const lines = SUITE_GENERATORS[name](FROZEN_SEED);
    const content = suiteText(lines);
    if (!UNCOMMITTED_SUITES.includes(name)) writeFileSync(join(folder, `${name}.jsonl`), content);
    const count = (type: SuiteLine["type"]): number => lines.filter((line) => line.type === type).length;
    const fingerprint = fingerprintOf(content);
    return [name, { seed: FROZEN_SEED, documents: count("document"), cases: count("case"), fingerprint }] as const;
  });
  const manifest: Manifest = { format: 1, suites: Object.fromEntries(entries) };
  writeFileSync(join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
};
