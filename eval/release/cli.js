#!/usr/bin/env node
// `recallgate release`, under the path that release scripts know.
process.argv.splice(2, 0, "release");
await import("../../dist/cli.js");
