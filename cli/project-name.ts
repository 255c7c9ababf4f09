/** Projects as people name them on a command line. */
import { resolve } from "node:path";

/** A name as it is, and a folder such as `.` or `../api` by its absolute path. */
export const projectName = (name: string): string => (/^\.\.?([\\/]|$)/.test(name) ? resolve(name) : name);
