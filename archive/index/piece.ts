import type { Annotation } from "../../schemas/document.js";

/** What the index is told of a document, or of one part of a very long one. */
export interface Piece {
  readonly sequence: number;
  /** Where `text` starts in the document. */
  readonly offset: number;
  readonly text: Uint8Array;
  readonly project: string;
  readonly session: string;
  readonly parentSession?: string | undefined;
  readonly kind: string;
  readonly createdAt: number;
  readonly role?: string | undefined;
  readonly author?: string | undefined;
  readonly annotations?: ReadonlyArray<Annotation> | undefined;
}
