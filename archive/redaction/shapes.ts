/**
 * Secrets as they turn up in commands and their output, which rules made for source files pass over: headers, flags,
 * environment variables and keys that are cut short. Nothing counts as a secret for looking random alone.
 */
import type { Finding } from "./finding.js";

interface Shape {
  readonly label: string;
  /** The match ends with the secret, which is the group `secret`. */
  readonly pattern: RegExp;
  readonly confirms?: (secret: string, match: RegExpExecArray) => boolean;
}

const PREFIXED = [
  "(?:AKIA|ASIA)[A-Z0-9]{16}\\b",
  "AIza[\\w-]{35}",
  "(?:GOCSPX-|ya29\\.|glpat-|gl[dr]t-|pypi-AgE|sk-(?:ant|proj|svcacct|admin|or)-|github_pat_|tskey-)[\\w-]{20,}",
  "(?:gh[pousr]_|hf_|gsk_|xai-|sk-|npm_|do[opr]_v1_|sbp_|whsec_|pplx-|AGE-SECRET-KEY-)[A-Za-z0-9]{30,}",
  "[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
  "eyJ[\\w-]{10,}\\.eyJ[\\w-]{10,}\\.[\\w-]{10,}",
  "gAAAAA[\\w=-]{60,}",
];

const REFERENCE = /^(?:[$%<{[*@]|~?\.{0,2}\/|\w+:\/\/)|\$[{(]|\.\.\.|…/;
const PLACEHOLDER =
  /^(?:(?:my|your|the)?[_-]?(?:pass|pwd|passw(?:or)?d|secret|token)|true|false|null|none|undefined|string|required|include|omit|(.)\1*)$|redacted|placeholder|^your[_-]/i;
/** Words, which may end in a short number, as a variable or a member is named. */
const WORD = /^(?:[A-Za-z][a-z]+|[A-Z]{2,}|[a-z])\d{0,3}$/;

const isLiteral = (value: string): boolean => !REFERENCE.test(value) && !PLACEHOLDER.test(value);

const isWords = (value: string): boolean =>
  value.split(/[._-]+|(?<=[a-z\d])(?=[A-Z])/).every((part) => part === "" || WORD.test(part));

const isOpaque = (value: string): boolean =>
  isLiteral(value) && value.length >= 12 && /[A-Za-z]/.test(value) && /\d|[a-z][A-Z]/.test(value) && !isWords(value);

/** People choose words as passwords, so one is told from a variable by how it is given. */
const isAssigned = (secret: string, { groups = {}, index, input }: RegExpExecArray): boolean => {
  const { name = "", sign = "", quote = "" } = groups;
  const isFlag = /--[\w-]*$/.test(input.slice(Math.max(0, index - 24), index));
  if (!isLiteral(secret) || (sign === " " && !isFlag)) return false;
  const isEnvironment = sign === "=" && name === name.toUpperCase();
  if (!/^pass/i.test(name)) return isOpaque(secret) || (isEnvironment && /[A-Za-z]/.test(secret));
  return quote !== "" || isEnvironment || (isFlag && sign === "=") || (/\d/.test(secret) && !/^\w+\.\w/.test(secret));
};

const SHAPES: ReadonlyArray<Shape> = [
  { label: "token", pattern: new RegExp(`\\b(?<secret>${PREFIXED.join("|")})`, "g") },
  {
    label: "private-key",
    pattern:
      /-----BEGIN[A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{40})(?<secret>(?:(?!-----)[\s\S]){0,16384}(?=-----END)|(?:[\s\d→+>"',-]{1,16}[A-Za-z0-9+/=]{16,}){1,512})/g,
  },
  {
    label: "password",
    pattern: /:\/\/[^\s:/@"'<>]{0,128}:(?<secret>[^\s/"'<>]{3,256})(?=@[\w[])/g,
    confirms: isLiteral,
  },
  {
    label: "password",
    pattern: /\bcurl [^\n]{0,300}?(?:-u|--user)[ =]["']?[^\s:"']{1,128}:(?<secret>[^\s"']{3,256})/g,
    confirms: isLiteral,
  },
  {
    label: "authorization",
    pattern: /\b(?:[Bb]earer|Basic) (?<secret>[\w.~+/-]{12,}={0,2})/g,
    confirms: (secret) => isOpaque(secret) && /[\d=]|(?:[a-z][A-Z].*){3}/.test(secret.slice(0, 64)),
  },
  {
    label: "secret",
    pattern:
      /(?<name>passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|account|signing|encryption)[_-]?key)(?<sign> ?["']?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}| )(?<quote>["']?)(?<secret>(?<=["'])[^\s"']{6,4096}(?=\s?["'])|[^\s"'`,;&()<>{}[\]\\]{6,4096}(?![^\s"'`,;&)<>}\]\\]))/gi,
    confirms: isAssigned,
  },
];

export const shapeFindings = (text: string): Array<Finding> => {
  const findings: Array<Finding> = [];
  for (const { label, pattern, confirms } of SHAPES) {
    for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
      const secret = match.groups?.secret ?? "";
      const end = pattern.lastIndex;
      if (confirms?.(secret, match) ?? true) findings.push({ start: end - secret.length, end, label });
      // What was taken for a value may hold the next name, as in "secret token=…".
      else pattern.lastIndex = end - Math.min(secret.length, 256);
    }
  }
  return findings;
};
