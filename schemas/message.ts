/** What was thrown, as text. It imports nothing, so that the hook can use it too. */
export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown));
