/** The hook's work that needs Effect, which is loaded only then. */
import { Effect } from "effect";
import { connectArchive, connectCalls } from "../../api/archive.js";
import type { ImportFile } from "../../api/import/files.js";
import { toPromise } from "../../api/promises.js";
import type { HintDecision } from "../../schemas/archive/hints.js";
import { METHODS } from "../../schemas/archive/protocol.js";

/** The way to a daemon that is not running, or that refused the quick call. */
export const askFully = (store: string, request: unknown): Promise<HintDecision> =>
  Effect.all([connectArchive({ store }), METHODS.hint.decodeRequest(request)]).pipe(
    Effect.flatMap(([archive, decoded]) => archive.hint(decoded)),
    Effect.scoped,
    toPromise,
  );

export const importChanged = async (
  files: ReadonlyArray<ImportFile>,
  options: { readonly store: string; readonly project: string; readonly redact: boolean },
): Promise<unknown> => {
  const { importFiles } = await import("../../api/import/import.js");
  return connectCalls({ store: options.store }).pipe(
    Effect.flatMap((call) => importFiles(call, { files, unreadable: [] }, { ...options, automatic: true })),
    Effect.scoped,
    toPromise,
  );
};
