/** The program behind `npm run freeze:suites`. */
import { freezeSuites, frozenFolder } from "./frozen.js";

freezeSuites(frozenFolder());
