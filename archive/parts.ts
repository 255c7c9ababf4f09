/** The services of one open store, wired together. */
import { Effect, Layer } from "effect";
import type { StoreError } from "../schemas/archive/errors.js";
import * as Catalog from "./index/catalog.js";
import * as IndexWorker from "./index/index-worker.js";
import * as Indexer from "./index/indexer.js";
import * as Migration from "./migration/phases.js";
import * as Models from "./models/models.js";
import * as VectorStore from "./models/vector-store.js";
import * as Compactor from "./retention/compactor.js";
import { isReadOnly } from "./store/folder.js";
import * as Identity from "./store/identity.js";
import * as Liveness from "./store/liveness.js";
import * as Projects from "./store/projects.js";
import * as Records from "./store/records.js";
import * as Rocks from "./store/rocks.js";
import * as Uploads from "./store/uploads.js";
import * as Writer from "./store/writer.js";
import { carryNotesOver } from "./transcripts/ledger.js";

export type Parts =
  | Rocks.Rocks
  | Identity.Identity
  | Liveness.Liveness
  | Migration.Migration
  | Records.Records
  | Writer.Writer
  | Projects.Projects
  | Uploads.Uploads
  | Catalog.Catalog
  | Indexer.Indexer
  | VectorStore.VectorStore
  | Models.Models
  | Compactor.Compactor;

/** If this fails, transcripts are read again. */
const importNotes = Layer.effectDiscard(
  Effect.flatMap(Rocks.Rocks, ({ store, isReadOnly: isScratch, testimonies }) =>
    isScratch
      ? Effect.void
      : Effect.ignore(Effect.try(() => carryNotesOver(store, testimonies.before, testimonies.after))),
  ),
);

/** Built from the bottom up, so the format is checked before anything else reads or writes. */
const over = (database: Layer.Layer<Rocks.Rocks, StoreError>): Layer.Layer<Parts, StoreError> =>
  Layer.merge(Compactor.layer, Models.layer).pipe(
    Layer.provideMerge(Layer.mergeAll(Layer.provide(Indexer.layer, IndexWorker.layer), Projects.layer, Uploads.layer)),
    Layer.provideMerge(Layer.mergeAll(Records.layer, Writer.layer, VectorStore.layer)),
    Layer.provideMerge(Layer.mergeAll(Liveness.layer, Catalog.layer, Migration.layer, importNotes)),
    Layer.provideMerge(Identity.layer),
    Layer.provideMerge(database),
  );

/** A read-only store is opened through a scratch copy. */
export const layer = (store: string): Layer.Layer<Parts, StoreError> =>
  over(
    isReadOnly(store)
      ? Layer.unwrapScoped(Effect.map(Rocks.snapshotOf(store), (snapshot) => Rocks.layerReadOnly(store, snapshot)))
      : Rocks.layer(store),
  );
