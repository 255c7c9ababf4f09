/** Whether a source may be brought up for a message, whatever it says. */
import { HINT_DEFAULTS, type HintSetting } from "../../schemas/archive/hint-settings.js";
import type { HintRequest } from "../../schemas/archive/hints.js";
import type { DocumentFields } from "../../schemas/document.js";
import type { WindowText } from "../search/window-texts.js";

export const HOUR_MS = 3_600_000;

/** A request with its time settled. */
export interface Asked extends HintRequest {
  readonly now: number;
}

export const settingOf = ({ settings }: HintRequest, name: HintSetting): number => {
  const value = settings?.[name] ?? HINT_DEFAULTS[name];
  return value === "off" ? Number.POSITIVE_INFINITY : value;
};

export const isToolOutput = ({ kind, role }: DocumentFields): boolean =>
  /^tool/i.test(kind) || /^tool/i.test(role ?? "");

/** The message itself, imported before its hint was asked for, or said word for word before. It answers nothing. */
export const isEcho = ({ message, messageId, session }: Asked, { record: { fields }, text }: WindowText): boolean =>
  (fields.id === messageId && fields.session === session) ||
  text.trim() === message.trim() ||
  (fields.role === "user" && text.length > 200 && message.includes(text.trim()));

export const isVisible = (asked: Asked, { id, session, createdAt }: DocumentFields): boolean =>
  asked.visible?.includes(id) ||
  (asked.contextStart !== undefined &&
    createdAt >= asked.contextStart &&
    (session === asked.session || (asked.inheritedSessions?.includes(session) ?? false)));

export const isTooOld = (asked: Asked, fields: DocumentFields): boolean =>
  asked.now - fields.createdAt >
    24 * HOUR_MS * settingOf(asked, isToolOutput(fields) ? "toolDays" : "conversationDays") ||
  (fields.expiresAt !== undefined && fields.expiresAt <= asked.now);
