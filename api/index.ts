/** The library that users import. */
export { AdmissionError, type ArchiveError, DaemonError, StoreError } from "../schemas/archive/errors.js";
export type { Hint, HintDecision, HintSettings, Route } from "../schemas/archive/hints.js";
export { LIMITS } from "../schemas/archive/limits.js";
export { ModelError, type ModelsStatus } from "../schemas/archive/models.js";
export type {
  Compacted,
  Explanation,
  Forgotten,
  Hit,
  Provenance,
  Recalled,
  Receipt,
  SearchResult,
  Status,
} from "../schemas/archive/results.js";
export type { Conversation, Session, SessionList, Turn } from "../schemas/archive/sessions.js";
export type {
  BackedUp,
  DamageFinding,
  LostDocument,
  Repaired,
  Restored,
  Verification,
} from "../schemas/archive/upkeep.js";
export type { CodeSymbol, SymbolChange } from "../schemas/compiler/code.js";
export { type CompilerError, GitError } from "../schemas/compiler/code.js";
export type { Evidence, Memory } from "../schemas/compiler/memory.js";
export type { Fragment, Packet } from "../schemas/compiler/packet.js";
export { Document, type DocumentInput } from "../schemas/document.js";
export { InputError } from "../schemas/input-error.js";
export { type Archive, type ConnectOptions, connectArchive, openArchive } from "./archive.js";
export {
  type BackendAnswers,
  type BackendRequests,
  type MemoryBackend,
  type StoredDocument,
  serveBackend,
} from "./backend.js";
export { type Compiler, type CompilerOptions, openCompiler } from "./compiler.js";
export { type CompilerClient, compile, createCompiler } from "./compiler-promises.js";
export type { EnableModelsOptions } from "./models.js";
export { type ArchiveClient, backup, connect, repair, restore, stop, verify } from "./promises.js";
export { backupStore, repairStore, restoreStore, verifyStore } from "./upkeep.js";
