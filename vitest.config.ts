import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** A long file that started late would leave the other cores idle at the end. */
const LONGEST_FIRST = [
  "test/cli/commands/run.test.ts",
  "test/release/",
  "test/pipelines/",
  "test/cli/",
  "test/stages/",
  "test/",
];

const rank = ({ moduleId }: TestSpecification): number => LONGEST_FIRST.findIndex((part) => moduleId.includes(part));

class LongestFirst extends BaseSequencer {
  override async sort(files: Array<TestSpecification>): Promise<Array<TestSpecification>> {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    // Loading Effect and this project takes longer than most files' tests, so a process does it once.
    isolate: false,
    setupFiles: "test/support/isolate.ts",
    sequence: { sequencer: LongestFirst },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // One more than two cores, since many tests wait for a disk, a timer or another process.
    maxWorkers: 3,
    // With fewer, the pool ends idle workers, and that races with its own closing: "Terminating worker thread".
    minWorkers: 3,
  },
});
