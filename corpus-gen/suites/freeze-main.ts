/** The program behind `npm run freeze:suites`. */
import { freezeSuites } from "./freeze.js";
import { frozenFolder } from "./frozen.js";

freezeSuites(frozenFolder());
