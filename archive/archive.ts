/** The archive, opened in this process. */
import { Context, Effect, Layer, type Scope } from "effect";
import { textProblem } from "../schemas/archive/admission.js";
import type { AdmissionError, StoreError } from "../schemas/archive/errors.js";
import type { RecallRequest, SearchRequest } from "../schemas/archive/requests.js";
import type { Recalled, Receipt, SearchResult } from "../schemas/archive/results.js";
import type { Document } from "../schemas/document.js";
import { Indexer } from "./index/indexer.js";
import * as Parts from "./parts.js";
import { put } from "./put.js";
import { recall } from "./search/recall.js";
import { search } from "./search/search.js";
import { Rocks } from "./store/rocks.js";

export interface Archive {
  readonly put: (
    documents: ReadonlyArray<Document>,
  ) => Effect.Effect<ReadonlyArray<Receipt>, AdmissionError | StoreError>;
  readonly search: (request: SearchRequest) => Effect.Effect<SearchResult, StoreError>;
  readonly recall: (request: RecallRequest) => Effect.Effect<Recalled, StoreError>;
  readonly settle: Effect.Effect<void, StoreError>;
  readonly rocksdbVersion: string;
}

export const openArchive = (store: string): Effect.Effect<Archive, StoreError, Scope.Scope> =>
  Effect.map(Layer.build(Parts.layer(store)), (parts) => ({
    put: (documents) => {
      const problem = documents.map(({ text }) => textProblem(text)).find(Boolean);
      if (problem) return Effect.fail(problem);
      return Effect.provide(put(documents.map(({ text, ...fields }) => ({ fields, text: Buffer.from(text) }))), parts);
    },
    search: (request) => Effect.provide(search(request), parts),
    recall: (request) =>
      Effect.map(Effect.provide(recall(request), parts), ({ bytes, ...rest }) => ({
        ...rest,
        text: bytes?.toString() ?? null,
      })),
    settle: Context.get(parts, Indexer).settle,
    rocksdbVersion: Context.get(parts, Rocks).version,
  }));
