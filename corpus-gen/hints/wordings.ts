/** The texts from which a hint suite is made. `<it>` is a service, `<v>` a value and `<c>` a coined name. */

/** Something settled once about a service, and every way in which it comes up later. */
export interface Matter {
  /** The turn before the fact. */
  readonly lead: string;
  readonly fact: string;
  /** What `<v>` may be. None occurs in another, or in the other texts of the matter. */
  readonly values: ReadonlyArray<string>;
  /** A remark with the same words that settles nothing. */
  readonly decoy: string;
  /** Messages that need the fact. */
  readonly needs: ReadonlyArray<string>;
  /** Needs the fact and the present state. */
  readonly mixed: string;
  /** Needs only the present state. */
  readonly current: string;
}

export interface Wordings {
  readonly matters: ReadonlyArray<Matter>;
  /** Sentences that turn a need, `<q>`, into one for the present state as well. */
  readonly presentChecks: ReadonlyArray<string>;
  /** Names that a team has coined. */
  readonly concepts: ReadonlyArray<string>;
  /** New work that uses a coined name and asks nothing about the past. */
  readonly conceptUses: ReadonlyArray<string>;
  /** Work on a service that needs no history. */
  readonly chores: ReadonlyArray<string>;
  /** Messages that the history has nothing to say to. */
  readonly irrelevant: ReadonlyArray<string>;
  /** Questions about a service's past that was never recorded. */
  readonly unanswered: ReadonlyArray<string>;
}

/** The items of a text that `|` or a line break separates. */
export const items = (text: string): ReadonlyArray<string> => text.trim().split(/\s*[|\n]\s*/);

/** Matters are paragraphs of lines: lead, fact, values, decoy, mixed, current, and then the needs. */
export const matters = (text: string): ReadonlyArray<Matter> =>
  text
    .trim()
    .split(/\n\s*\n/)
    .map((paragraph) => {
      const [lead = "", fact = "", values = "", decoy = "", mixed = "", current = "", ...needs] = paragraph
        .trim()
        .split(/\n\s*/);
      return { lead, fact, values: items(values), decoy, mixed, current, needs };
    });
