/** The services of one open store, wired together. */
import { Layer } from "effect";
import type { StoreError } from "../schemas/archive/errors.js";
import * as Catalog from "./index/catalog.js";
import * as IndexWorker from "./index/index-worker.js";
import * as Indexer from "./index/indexer.js";
import * as Gate from "./migration/gate.js";
import * as Compactor from "./retention/compactor.js";
import * as Identity from "./store/identity.js";
import * as Liveness from "./store/liveness.js";
import * as Projects from "./store/projects.js";
import * as Records from "./store/records.js";
import * as Rocks from "./store/rocks.js";
import * as Uploads from "./store/uploads.js";
import * as Writer from "./store/writer.js";

export type Parts =
  | Rocks.Rocks
  | Identity.Identity
  | Liveness.Liveness
  | Gate.Gate
  | Records.Records
  | Writer.Writer
  | Projects.Projects
  | Uploads.Uploads
  | Catalog.Catalog
  | Indexer.Indexer
  | Compactor.Compactor;

/** Built from the bottom up, so the format is checked before anything else reads or writes. */
export const layer = (store: string): Layer.Layer<Parts, StoreError> =>
  Compactor.layer.pipe(
    Layer.provideMerge(Layer.mergeAll(Layer.provide(Indexer.layer, IndexWorker.layer), Projects.layer, Uploads.layer)),
    Layer.provideMerge(Layer.mergeAll(Records.layer, Writer.layer)),
    Layer.provideMerge(Layer.mergeAll(Liveness.layer, Catalog.layer, Gate.layer)),
    Layer.provideMerge(Identity.layer),
    Layer.provideMerge(Rocks.layer(store)),
  );
