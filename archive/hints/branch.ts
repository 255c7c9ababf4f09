/** The hints that one line of a conversation has been given, as far as they still limit the next. */
import { Schema } from "effect";
import { type Asked, HOUR_MS, settingOf } from "./standing.js";

export const Shown = Schema.Struct({ at: Schema.Number, tokens: Schema.Number, shows: Schema.Array(Schema.String) });
export type Shown = typeof Shown.Type;

export const Branch = Schema.Array(Shown);
export type Branch = typeof Branch.Type;

const isActive = ({ at }: Shown, { contextStart }: Asked): boolean => contextStart === undefined || at >= contextStart;

const isRecent = ({ at }: Shown, asked: Asked): boolean =>
  Math.max(0, asked.now - at) < HOUR_MS * settingOf(asked, "repeatHours");

export const tokensLeft = (branch: Branch, asked: Asked): number => {
  const active = branch.reduce((sum, shown) => sum + (isActive(shown, asked) ? shown.tokens : 0), 0);
  return Math.min(settingOf(asked, "messageTokens"), settingOf(asked, "activeTokens") - active);
};

export const wasShown = (branch: Branch, asked: Asked, name: string): boolean =>
  branch.some((shown) => isRecent(shown, asked) && shown.shows.includes(name));

export const extended = (branch: Branch, asked: Asked, shown: Shown | undefined): Branch => [
  ...branch.filter((earlier) => isActive(earlier, asked) || isRecent(earlier, asked)),
  ...(shown ? [shown] : []),
];
