import type { Effect } from "effect";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { InputOf, MethodName, Reply } from "../schemas/archive/protocol.js";

/** One call of the protocol, to a daemon or to a store that is open in this process. */
export type Call = <Name extends MethodName>(
  name: Name,
  request: InputOf<Name>,
  bytes?: Buffer,
) => Effect.Effect<Reply<Name>, ArchiveError>;
