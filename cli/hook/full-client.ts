/** The hook's way to a daemon that is not running, or that refused the quick call. */
import { Effect } from "effect";
import { connectArchive } from "../../api/archive.js";
import { toPromise } from "../../api/promises.js";
import type { HintDecision } from "../../schemas/archive/hints.js";
import { METHODS } from "../../schemas/archive/protocol.js";

export const askFully = (store: string, request: unknown): Promise<HintDecision> =>
  Effect.all([connectArchive({ store }), METHODS.hint.decodeRequest(request)]).pipe(
    Effect.flatMap(([archive, decoded]) => archive.hint(decoded)),
    Effect.scoped,
    toPromise,
  );
