/** Replaces each secret with a marker that says what sort it was. Everything around it stays as it is. */
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintRuleReportDescriptor, SecretLintSourceCode } from "@secretlint/types";
import { Predicate } from "effect";

/** Where a secret stands in a text, in UTF-16 units; `end` is exclusive. */
interface Finding {
  readonly start: number;
  readonly end: number;
  /** What sort of secret it is. It stays in the secret's place. */
  readonly label: string;
}

// secretlint's recommended rules. They are called without its engine, which obeys `secretlint-disable` comments in the
// text and keeps a profile of every call for as long as the process lives.

/** What a text must hold for a rule to match, so that most texts take one pass. A rule not named here always runs. */
const CUES: Readonly<Record<string, string>> = {
  aws: "(?:SECRET|ecret)_?(?:ACCESS|[aA]ccess)",
  npm: "npm_",
  slack: "xox[a-z]-|xapp-|hooks\\.slack",
  openai: "T3BlbkFJ",
  anthropic: "sk-ant-",
  linear: "lin_api_",
  privatekey: "PRIVATE KEY",
  sendgrid: "SG\\.",
  shopify: "shp[a-z]{2}_",
  github: "gh[a-z]_|github_pat_",
  "1password": "ops_ey",
};

const UNUSED = new Set([
  // It reads key files from disk.
  "gcp",
  // They report a whole URL, of which only the password is secret.
  "basicauth",
  "database-connection-string",
  // It lets a text switch the other rules off.
  "filter-comments",
]);

const scanners = rules
  .map((rule) => ({ rule, label: rule.meta.id.replace(/^.*secretlint-rule-/, "") }))
  .filter(({ label }) => !UNUSED.has(label))
  .map((scanner) => ({ ...scanner, cue: new RegExp(CUES[scanner.label] ?? "") }));

const ANY_CUE = new RegExp(scanners.map(({ cue }) => cue.source).join("|"));

const sourceOf = (content: string): SecretLintSourceCode => {
  const position = { line: 1, column: 0 };
  return {
    content,
    contentType: "text",
    hasBOM: false,
    ext: "",
    filePath: undefined,
    physicalFilePath: undefined,
    getFilePath: () => undefined,
    getPhysicalFilePath: () => undefined,
    // Only filters ask for lines and columns.
    locationToRange: () => [0, 0],
    rangeToLocation: () => ({ start: position, end: position }),
    positionToIndex: () => 0,
    indexToPosition: () => position,
  };
};

/** A rule's range may start at the name that the secret is assigned to. Its message quotes the secret itself. */
const locate = (text: string, { range: [start, end], message }: SecretLintRuleReportDescriptor): [number, number] => {
  const quoted = Object.values(message.data ?? {}).find(
    (value) => typeof value === "string" && value.length === end - start,
  );
  const at = typeof quoted === "string" ? Math.max(start, text.indexOf(quoted, start)) : start;
  return [at, at + end - start];
};

const secretlintFindings = (text: string): Array<Finding> => {
  const findings: Array<Finding> = [];
  if (!ANY_CUE.test(text)) return findings;
  const source = sourceOf(text);
  for (const { rule, label } of scanners.filter(({ cue }) => cue.test(text))) {
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
      ignore: () => {},
      report: (report) => {
        const [start, end] = locate(text, report);
        findings.push({ start, end, label });
      },
    };
    rule.create(context, {}).file?.(source);
  }
  return findings;
};

// Secrets as they turn up in commands and their output, which rules made for source files pass over: headers, flags,
// environment variables and keys that are cut short. Nothing counts as a secret for looking random alone.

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

const shapeFindings = (text: string): Array<Finding> => {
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

/** No rule matches less than a name, a sign and a short value. */
const SHORTEST = 9;

/** Tool output is often JSON or a URL, where an escape's letters would hide the start of a token. Lengths are kept. */
const withoutEscapes = (text: string): string =>
  text.replace(/\\[nrt"]|%(?:20|3D)/g, (sequence) => (sequence === '\\"' ? ' "' : " ".repeat(sequence.length)));

export class Redactor {
  /** How many secrets have been replaced. */
  count = 0;

  text(text: string): string {
    if (text.length < SHORTEST) return text;
    const plain = withoutEscapes(text);
    const findings = [...secretlintFindings(plain), ...shapeFindings(plain)];
    if (findings.length === 0) return text;
    let kept = "";
    let at = 0;
    for (const { start, end, label } of findings.sort((one, other) => one.start - other.start)) {
      if (start >= at) {
        kept += `${text.slice(at, start)}[redacted:${label}]`;
        this.count++;
      }
      at = Math.max(at, end);
    }
    return (kept + text.slice(at)).toWellFormed();
  }

  /** Every string in an object, at any depth. */
  fields(fields: Readonly<Record<string, unknown>>): Record<string, unknown> {
    return Object.fromEntries(Object.entries(fields).map(([key, member]) => [key, this.value(member)]));
  }

  private value(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    return Predicate.isRecord(value) ? this.fields(value) : value;
  }
}
