/**
 * What may be shown for a message, however well it answers: no source that the model can see already or that is too
 * old, none that this branch of the conversation was shown lately, and no more tokens than the budgets leave.
 */
import { Schema } from "effect";
import { HINT_DEFAULTS, type HintSetting } from "../../schemas/archive/hint-settings.js";
import type { HintRequest } from "../../schemas/archive/hints.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { WindowText } from "../search/search.js";

const HOUR_MS = 3_600_000;

/** A request whose `now` has been filled in. */
export interface TimedHintRequest extends HintRequest {
  readonly now: number;
}

export const settingOf = ({ settings }: HintRequest, name: HintSetting): number => {
  const value = settings?.[name] ?? HINT_DEFAULTS[name];
  return value === "off" ? Number.POSITIVE_INFINITY : value;
};

export const isToolOutput = ({ kind, role }: DocumentFields): boolean =>
  /^tool/i.test(kind) || /^tool/i.test(role ?? "");

/** The message itself, imported before its hint was asked for, or said word for word before. It answers nothing. */
export const isEcho = (
  { message, messageId, session }: TimedHintRequest,
  { record: { fields }, text }: WindowText,
): boolean =>
  (fields.id === messageId && fields.session === session) ||
  text.trim() === message.trim() ||
  (fields.role === "user" && text.length > 200 && message.includes(text.trim()));

export const isVisible = (asked: TimedHintRequest, { id, session, createdAt }: DocumentFields): boolean =>
  asked.visible?.includes(id) ||
  (asked.contextStart !== undefined &&
    createdAt >= asked.contextStart &&
    (session === asked.session || (asked.inheritedSessions?.includes(session) ?? false)));

export const isTooOld = (asked: TimedHintRequest, fields: DocumentFields): boolean =>
  asked.now - fields.createdAt >
    24 * HOUR_MS * settingOf(asked, isToolOutput(fields) ? "toolDays" : "conversationDays") ||
  (fields.expiresAt !== undefined && fields.expiresAt <= asked.now);

/** `shows` names the source or the phrases of the hint, by which a repeat is known. */
export const ShownHint = Schema.Struct({
  at: Schema.Number,
  tokens: Schema.Number,
  shows: Schema.Array(Schema.String),
});
export type ShownHint = typeof ShownHint.Type;

/** The hints that one line of a conversation has been given, as far as they still limit the next. */
export const HintBranch = Schema.Array(ShownHint);
export type HintBranch = typeof HintBranch.Type;

const isActive = ({ at }: ShownHint, { contextStart }: TimedHintRequest): boolean =>
  contextStart === undefined || at >= contextStart;

const isRecent = ({ at }: ShownHint, asked: TimedHintRequest): boolean =>
  Math.max(0, asked.now - at) < HOUR_MS * settingOf(asked, "repeatHours");

export const tokensLeft = (branch: HintBranch, asked: TimedHintRequest): number => {
  const active = branch.reduce((sum, shown) => sum + (isActive(shown, asked) ? shown.tokens : 0), 0);
  return Math.min(settingOf(asked, "messageTokens"), settingOf(asked, "activeTokens") - active);
};

export const wasShown = (branch: HintBranch, asked: TimedHintRequest, name: string): boolean =>
  branch.some((shown) => isRecent(shown, asked) && shown.shows.includes(name));

export const extended = (branch: HintBranch, asked: TimedHintRequest, shown: ShownHint | undefined): HintBranch => [
  ...branch.filter((earlier) => isActive(earlier, asked) || isRecent(earlier, asked)),
  ...(shown ? [shown] : []),
];
