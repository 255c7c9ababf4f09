/**
 * The ranking's signals, and what each is worth. `npm run fit:compiler` writes weights.json. A score is a weighted sum, and
 * reads as the log of the odds that the task changes that code.
 */
import fitted from "./weights.json" with { type: "json" };

export const SIGNALS = {
  file: [
    // BM25 of the whole file: for all the task, for its opening sentences, and for the identifiers in its prose.
    "text",
    "opening",
    "identifiers",
    // BM25 of its four best units, and of its best one for the title.
    "passage",
    "titlePassage",
    // Its rank by those four units, and its best unit for the words that few tests and documents use.
    "passageRank",
    "rarePassage",
    // How many of its units match nearly as well as the best one of any source file.
    "spread",
    // The title's words in the names that it defines, and the task's in the best of those names.
    "names",
    "bestName",
    // It defines an identifier that the task spells out, or something that such an identifier's code uses.
    "definitions",
    "used",
    // The task quotes a message of its, the name of an option, or a whole line.
    "phrases",
    "options",
    "lines",
    // The title's words in its path, the task's in its folders, and its whole name in the task.
    "path",
    "folders",
    "fileName",
    // The task gives its path, and does so near the inner end of a stack trace.
    "mentions",
    "frames",
    // A source file that matches well imports it, or it imports one.
    "imports",
    "importing",
    // It changes together with the tests that match best.
    "companions",
    // The title is like all its commits' messages, and like single ones.
    "messages",
    "precedent",
    // How much it changed: in the last tens of commits, in the last hundreds, in fixes, and at all.
    "recent",
    "activity",
    "fixes",
    "churn",
    "size",
    // The share of it that lies in functions, and whether it only declares types.
    "bodies",
    "declarations",
    // It is source code or matches far better than any that is; or else the title names it.
    "source",
    "titled",
  ],
  unit: [
    // BM25 among the units of its file: for all the task, for the title, and for the identifiers in its prose.
    "text",
    "title",
    "identifiers",
    // It holds words of the task that few files and few of its neighbours do.
    "rareWords",
    // The task's words in its name, and in that of what encloses it.
    "name",
    "container",
    // It is a function that the task names, or the code of something that the task names uses it.
    "named",
    "used",
    // The task quotes a message, an option or a line of its, or points at a line near it.
    "quotes",
    "frames",
    // Its rank by the words alone, how well the units beside it match, and how well those do that use it.
    "rank",
    "neighbours",
    "callers",
    // Its length in terms and in lines of code, the number of names that it uses, and the share of it that is comment.
    "size",
    "code",
    "uses",
    "comment",
    // It is the top of the file, where the imports are, or a variable.
    "top",
    "variable",
  ],
  line: [
    // The task's words in it, in the lines around it, and the title's in those.
    "match",
    "nearby",
    "title",
    // The task quotes it or a line near it, or points at one.
    "quoted",
    "frames",
    // What sort of line it is. `lead` is above a signature, and `header` above a file's code, as a licence is.
    "comment",
    "lead",
    "header",
    "signature",
    "blank",
    "imports",
    // How far down its unit it is, and how long.
    "position",
    "length",
  ],
} as const;

export type Step = keyof typeof SIGNALS;
export type Signal<S extends Step> = (typeof SIGNALS)[S][number];

/** For each signal, its value for every file, unit or line. */
export type Columns<Name extends string> = Readonly<Record<Name, Float64Array>>;

export type Weights = { readonly [S in Step]: Readonly<Record<Signal<S>, number>> };

export const WEIGHTS: Weights = fitted;
