/** Something that comes up once in a project's history and is asked about later. `<it>` is the service concerned. */
export interface Episode {
  /** The other party's turn before the answer. It raises the matter and settles nothing. */
  readonly lead: string;
  /** Wordings of the fact. */
  readonly answers: ReadonlyArray<string>;
  /** Wordings of a later question. Each fits every wording of the fact and quotes none. */
  readonly questions: ReadonlyArray<string>;
  /** Remarks from elsewhere in the history that share the questions' words and do not answer them. */
  readonly decoys: ReadonlyArray<string>;
}
