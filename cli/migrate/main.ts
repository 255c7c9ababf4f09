#!/usr/bin/env node
/** The `context-window-migrate` executable. */
import { setFlagsFromString } from "node:v8";
import { keepLean } from "../../archive/daemon/memory.js";
import { runProgram } from "../program.js";
import { MIGRATE } from "./program.js";

// It runs beside the daemon, and holds only a page of rows at a time, so its young heap need not grow.
setFlagsFromString("--semi-space-growth-factor=1");
keepLean(0);

runProgram(MIGRATE, process.argv.length > 2 ? process.argv.slice(2) : ["--help"]);
