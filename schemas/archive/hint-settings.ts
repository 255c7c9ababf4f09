/** The limits on automatic hints, with their flags. This imports nothing, since the hook must start at once. */

export const HINT_DEFAULTS = {
  messageTokens: 160,
  activeTokens: 640,
  repeatHours: 24,
  toolDays: 7,
  conversationDays: 30,
  threshold: 0.3,
} as const;

export type HintSetting = keyof typeof HINT_DEFAULTS;

export const HINT_FLAGS: ReadonlyArray<readonly [setting: HintSetting, flag: string, meaning: string]> = [
  ["messageTokens", "message-tokens", "The most tokens of one hint"],
  ["activeTokens", "active-tokens", "The most tokens of all hints in the context"],
  ["repeatHours", "repeat-hours", "Hours before a source may be shown again"],
  ["toolDays", "tool-days", "The oldest tool output to reveal, in days, or off"],
  ["conversationDays", "conversation-days", "The oldest conversation to reveal, in days, or off"],
  ["threshold", "threshold", "The confidence that a disclosure needs, from 0 to 1"],
];

/** The settings that flags give. What is no number stays text, for the request's schema to take or refuse. */
export const settingsOfFlags = (flagValue: (flag: string) => unknown): Readonly<Record<string, unknown>> =>
  Object.fromEntries(
    HINT_FLAGS.flatMap(([setting, flag]) => {
      const value = flagValue(flag);
      return typeof value === "string" ? [[setting, /^-?\d*\.?\d+$/.test(value) ? Number(value) : value]] : [];
    }),
  );
