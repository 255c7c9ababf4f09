/** The shapes of history in which the latest message of a kind is easy to mistake. */
import type { SuiteDocument } from "../../schemas/evaluation/suite.js";

type Details = Partial<Pick<SuiteDocument, "supersedes" | "expiresAt" | "parentSession">>;

/** Writes one case's sessions. Each message is later than the one before it. */
export interface Script {
  /** The name of one of the case's sessions. */
  readonly session: (label: string) => SuiteDocument["session"];
  /** A message of the kind that is asked for. */
  readonly match: (session: string, details?: Details) => SuiteDocument;
  /** The one that should be found. */
  readonly gold: (session: string, details?: Details) => SuiteDocument;
  /** A few messages that are plainly not of that kind. */
  readonly others: (session: string, details?: Details) => void;
  /** Tool calls, tool results and pasted code, which hold question marks and other people's words. */
  readonly machinery: (session: string) => void;
  /** Joins the messages from this one on into one document, in which each is annotated. */
  readonly joinFrom: (first: SuiteDocument) => void;
  /** Moves a message to the end of the file, as a late import would. Its time stays. */
  readonly storeLast: (document: SuiteDocument) => void;
}

export interface Asked {
  readonly session: string;
  readonly before?: number;
}

export const SCENES: Readonly<Record<string, (script: Script) => Asked>> = {
  plain: ({ match, gold, others }) => {
    match("a");
    others("a");
    gold("a");
    others("a");
    return { session: "a" };
  },
  "tools-and-code": ({ match, gold, machinery }) => {
    match("a");
    gold("a");
    machinery("a");
    return { session: "a" };
  },
  interleaved: ({ match, gold, others }) => {
    match("a");
    match("b");
    gold("a");
    match("b");
    others("a");
    match("c");
    return { session: "a" };
  },
  fork: ({ match, gold, others, session }) => {
    match("parent");
    gold("parent");
    others("fork", { parentSession: session("parent") });
    match("parent");
    others("fork");
    return { session: "fork" };
  },
  "fork-with-its-own": ({ match, gold, others, session }) => {
    match("parent");
    others("fork", { parentSession: session("parent") });
    gold("fork");
    match("parent");
    match("sibling", { parentSession: session("parent") });
    return { session: "fork" };
  },
  "fork-of-fork": ({ match, gold, others, session }) => {
    match("root");
    gold("root");
    others("middle", { parentSession: session("root") });
    match("root");
    others("leaf", { parentSession: session("middle") });
    match("middle");
    others("leaf");
    return { session: "leaf" };
  },
  "parent-of-fork": ({ match, gold, others, session }) => {
    match("parent");
    gold("parent");
    match("fork", { parentSession: session("parent") });
    others("parent");
    return { session: "parent" };
  },
  superseded: ({ match, gold, others }) => {
    match("a");
    gold("a");
    others("a", { supersedes: match("a").id });
    return { session: "a" };
  },
  "superseded-in-parent": ({ match, gold, others, session }) => {
    gold("parent");
    others("parent", { supersedes: match("parent").id });
    others("fork", { parentSession: session("parent") });
    return { session: "fork" };
  },
  expired: ({ match, gold, others }) => {
    const { createdAt } = gold("a");
    match("a", { expiresAt: createdAt + 86_400_000 });
    others("a");
    return { session: "a" };
  },
  "late-import": ({ match, gold, others, storeLast }) => {
    const early = match("a");
    gold("a");
    others("a");
    storeLast(early);
    return { session: "a" };
  },
  "as-of": ({ match, gold, others }) => {
    match("a");
    gold("a");
    others("a");
    return { session: "a", before: match("a").createdAt };
  },
  annotated: ({ match, gold, others, joinFrom }) => {
    match("a");
    const first = match("a");
    gold("a");
    others("a");
    joinFrom(first);
    return { session: "a" };
  },
};
