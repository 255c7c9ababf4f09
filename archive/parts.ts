/** The services of one open store, wired together. */
import { Layer } from "effect";
import type { StoreError } from "../schemas/archive/errors.js";
import * as Catalog from "./index/catalog.js";
import * as IndexWorker from "./index/index-worker.js";
import * as Indexer from "./index/indexer.js";
import * as Identity from "./store/identity.js";
import * as Liveness from "./store/liveness.js";
import * as Records from "./store/records.js";
import * as Rocks from "./store/rocks.js";
import * as Writer from "./store/writer.js";

export type Parts =
  | Rocks.Rocks
  | Identity.Identity
  | Liveness.Liveness
  | Records.Records
  | Writer.Writer
  | Catalog.Catalog
  | Indexer.Indexer;

/** The format is checked before anything else reads or writes. */
export const layer = (store: string): Layer.Layer<Parts, StoreError> =>
  Indexer.layer.pipe(
    Layer.provide(IndexWorker.layer),
    Layer.provideMerge(Layer.mergeAll(Records.layer, Writer.layer)),
    Layer.provideMerge(Layer.mergeAll(Liveness.layer, Catalog.layer)),
    Layer.provideMerge(Identity.layer(store)),
    Layer.provideMerge(Rocks.layer(store)),
  );
