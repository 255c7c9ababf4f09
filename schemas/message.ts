/** What was thrown, as text. It imports no library, so that the hook can use it too. */
import { nativeFault } from "./native-fault.js";

export const messageOf = (thrown: unknown): string =>
  nativeFault(thrown) ?? (thrown instanceof Error ? thrown.message : String(thrown));
