/** The ways in which the archive refuses or fails. */
import { Schema } from "effect";
import { InputError } from "../input-error.js";

/** A document was refused. Nothing of the call that held it was written. */
export class AdmissionError extends Schema.TaggedError<AdmissionError>()("AdmissionError", {
  reason: Schema.Literal(
    "text-too-large",
    "metadata-too-large",
    "too-deep",
    "too-many-sources",
    "too-many-annotations",
    "unsafe-key",
    "malformed",
  ),
  field: Schema.String,
  detail: Schema.String,
}) {
  override get message(): string {
    return `field "${this.field}": ${this.detail}`;
  }
}

const AFTER_DAMAGE =
  "; save what it holds with recallgate repair --to DIR, or bring back a backup with recallgate restore DIR";

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  reason: Schema.Literal(
    "locked",
    "not-a-store",
    "newer-format",
    "corrupt",
    "disk-full",
    "native-module",
    "migrating",
    "read-only",
    "io",
  ),
  store: Schema.String,
  detail: Schema.String,
}) {
  override get message(): string {
    const problem = {
      locked: "is open in another process; stop that process first",
      "not-a-store": "is not a recallgate store; name an empty folder or an existing store",
      "newer-format": "was written by a newer recallgate; upgrade to open it",
      corrupt: "is damaged",
      "disk-full": "is on a full disk; free some space and try again",
      "native-module": "cannot be opened, because a native module does not load",
      migrating: "takes no such write in this phase of its migration",
      "read-only": "is read-only; to write to it, bring it to another place with recallgate restore DIR",
      io: "failed",
    }[this.reason];
    return `the store ${this.store} ${problem} (${this.detail})${this.reason === "corrupt" ? AFTER_DAMAGE : ""}`;
  }
}

export class DaemonError extends Schema.TaggedError<DaemonError>()("DaemonError", {
  reason: Schema.Literal("not-running", "cannot-start", "unresponsive", "disconnected", "version", "internal"),
  detail: Schema.String,
}) {
  override get message(): string {
    const problem = {
      "not-running": "is not running",
      "cannot-start": "did not start",
      unresponsive: "does not answer; if its process is stopped, continue or end it",
      disconnected: "went away during the call; it is safe to try again",
      version: "speaks a newer protocol; upgrade recallgate, or stop the daemon",
      internal: "failed",
    }[this.reason];
    return `the archive daemon ${problem} (${this.detail})`;
  }
}

export const ArchiveError = Schema.Union(AdmissionError, StoreError, DaemonError, InputError);
export type ArchiveError = typeof ArchiveError.Type;
