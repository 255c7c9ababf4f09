/** Replaces each secret with a marker that says what sort it was. Everything around it stays as it is. */
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintRuleReportDescriptor, SecretLintSourceCode } from "@secretlint/types";
import { Predicate } from "effect";
import { Cues } from "../text/cues.js";

/** Where a secret stands in a text, in UTF-16 units; `end` is exclusive. */
interface Finding {
  readonly start: number;
  readonly end: number;
  /** What sort of secret it is. It stays in the secret's place. */
  readonly label: string;
}

/** Each rule has cues, of which a text must hold one for the rule to match. So most texts take a single pass. */
const cues = new Cues();

const words = (list: string): ReadonlyArray<string> => list.split("|");

// secretlint's recommended rules. They are called without its engine, which obeys `secretlint-disable` comments in the
// text and keeps a profile of every call for as long as the process lives.

/** A rule not named here always runs. */
const RULE_CUES: Readonly<Record<string, string>> = {
  aws: "ecret_access|ecretaccess",
  npm: "npm_",
  slack: "xox|xapp-|hooks.slack",
  openai: "T3BlbkFJ",
  anthropic: "sk-ant-",
  linear: "lin_api_",
  privatekey: "PRIVATE KEY",
  sendgrid: "SG.",
  shopify: "shp",
  github: "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_",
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
  .map((scanner) => {
    const own = RULE_CUES[scanner.label];
    return { ...scanner, cue: own === undefined ? undefined : cues.add(words(own)) };
  });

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

const secretlintFindings = (text: string, cued: number): Array<Finding> => {
  const findings: Array<Finding> = [];
  for (const { rule, label, cue } of scanners) {
    if (cue !== undefined && (cue & cued) === 0) continue;
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
      ignore: () => {},
      report: (report) => {
        const [start, end] = locate(text, report);
        findings.push({ start, end, label });
      },
    };
    rule.create(context, {}).file?.(sourceOf(text));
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

/** The starts of tokens, and what follows them. */
const PREFIXED: ReadonlyArray<readonly [prefixes: string, rest: string]> = [
  ["AKIA|ASIA", "[A-Z0-9]{16}\\b"],
  ["AIza", "[\\w-]{35}"],
  ["GOCSPX-|ya29.|glpat-|gldt-|glrt-|pypi-AgE|github_pat_|tskey-", "[\\w-]{20,}"],
  ["sk-ant-|sk-proj-|sk-svcacct-|sk-admin-|sk-or-", "[\\w-]{20,}"],
  ["ghp_|gho_|ghu_|ghs_|ghr_|hf_|gsk_|xai-|sk-|npm_|doo_v1_|dop_v1_|dor_v1_", "[A-Za-z0-9]{30,}"],
  ["sbp_|whsec_|pplx-|AGE-SECRET-KEY-", "[A-Za-z0-9]{30,}"],
  ["sk_live_|sk_test_|rk_live_|rk_test_", "[A-Za-z0-9]{16,}"],
  ["eyJ", "[\\w-]{10,}\\.eyJ[\\w-]{10,}\\.[\\w-]{10,}"],
  ["gAAAAA", "[\\w=-]{60,}"],
];

const TOKEN = PREFIXED.map(([prefixes, rest]) => `(?:${prefixes.replaceAll(".", "\\.")})${rest}`).join("|");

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

/** A word of a command line. Within quotes it may hold spaces. */
const ARGUMENT = String.raw`(?: ?["'])?(?<secret>(?<=')[^'\n]{1,256}(?=')|(?<=")[^"\n]{0,255}[^"\s](?= ?")|(?<!["'])[^\s"'${"`"};&|<>()\\-][^\s"'${"`"};&|<>()\\]{0,255})`;
/** The rest of one command, which may go on after a backslash. */
const SAME_COMMAND = String.raw`(?:[^\n;&|]|\\\n){0,400}?`;

/** Programs, and what stands before a password among their arguments. Elsewhere the same flag is a port or a path. */
const PASSWORD_ARGUMENTS: ReadonlyArray<readonly [cues: string, programs: string, flag: string]> = [
  ["mysql|mariadb|7z |7za|7zz|rar ", "mysql[a-z]*|mariadb(?:-[a-z]+)?|7z[az]?|(?:un)?rar", " -p(?!\\d+:\\d)"],
  ["sshpass", "sshpass(?= +-[a-z])", "(?<=sshpass(?: -[a-z]| -P \\S+)*) +-p ?"],
  [" login ", "(?:docker|podman|nerdctl|buildah|skopeo|oras|crane auth|helm registry|az|oc|cf) login", " -p[ =]"],
  ["mongo|cqlsh|cypher-shell", "mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell", " -p "],
  [
    "redis-|valkey-|keydb-",
    "(?:redis|valkey|keydb)-(?:cli|benchmark|server)",
    " (?:-a|--pass|--requirepass|(?:auth|AUTH)) ",
  ],
  ["sqlcmd|bcp |ipmitool|mosquitto_|zip ", "sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|(?:un)?zip", " -P ?"],
  ["ldap", "ldap[a-z]+", " -w "],
  ["keytool|jarsigner", "keytool|jarsigner", " -(?:src|dest)?(?:store|key)pass "],
  ["openssl", "openssl", " (?:-pass(?:in|out|word)? [\"']?pass:|-k )"],
  ["htpasswd", "htpasswd", " -\\w*b\\w* (?:\\S+ ){1,2}(?=\\S+(?:$|\\s*[\\n;&|]))"],
  ["smbclient|rpcclient", "smbclient|rpcclient", " -U ?[\"']?[^\\s%]{1,128}%"],
  ["lftp", "lftp", " -u ?[\"']?[^\\s,]{1,128},"],
  [
    "curl |wget |http |https |xh ",
    "curl|wget|https?(?= )|xh",
    " (?:-[A-Za-z]{0,4}[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])[\"']?[^\\s:\"']{0,128}:(?!//)",
  ],
];

/** What follows a flag in help texts and in prose. */
const PROSE =
  /^(?:flags?|options?|arg(?:ument)?s?|param(?:eter)?s?|values?|switch|is|to|and|or|for|with|in|as|the|a|was|when|if|on|instead|[A-Z]*(?:PASS|PWD|SECRET|TEXT|STRING)[A-Z]*)[.,:]?$/;

const isPassword = (value: string): boolean => value.length >= 3 && isLiteral(value) && !PROSE.test(value);

const password = (source: string, flags: string = "g"): Shape => ({
  label: "password",
  pattern: new RegExp(source, flags),
  confirms: isPassword,
});

const PROGRAM = new RegExp(`\\b(?:${PASSWORD_ARGUMENTS.map(([, programs]) => programs).join("|")}) `);

interface ShapeGroup {
  readonly cue: number;
  /** A further condition on the whole text. */
  readonly requires?: RegExp;
  readonly shapes: ReadonlyArray<Shape>;
}

const cuedBy = (list: string, ...shapes: ReadonlyArray<Shape>): ShapeGroup => ({ cue: cues.add(words(list)), shapes });

const PASSWORD_SHAPES: ReadonlyArray<ShapeGroup> = [
  {
    ...cuedBy(
      PASSWORD_ARGUMENTS.map(([own]) => own).join("|"),
      ...PASSWORD_ARGUMENTS.map(([, programs, flag]) =>
        password(`\\b(?:${programs})\\b${SAME_COMMAND}${flag}${ARGUMENT}`),
      ),
    ),
    requires: PROGRAM,
  },
  cuedBy(
    "passw|passph|-pass |pass=|pwd|sudo -|identified|_auth=",
    password(` --(?:[a-z]+-){0,3}(?:passw(?:or)?d|passphrase|pass|pwd)[ =]${ARGUMENT}`),
    password(String.raw`\b(?:[A-Z_]{1,40}_(?:PWD|PASS)|SSHPASS|REDISCLI_AUTH)=${ARGUMENT}`),
    password(
      String.raw`\b(?:echo|printf) (?:-n )?${ARGUMENT}(?= ?["']? ?\| ?(?:sudo -\w*S|[^\n|]{0,200}--password-stdin))`,
    ),
    password(String.raw`\becho ["']?\w{1,64}:(?<secret>[^\s"']{1,256})(?=["']? ?\| ?(?:sudo )?chpasswd)`),
    // A .netrc file, and SQL that sets a password.
    password(String.raw`\b(?:machine\s+\S+|default)\s+login\s+\S+\s+password\s+${ARGUMENT}`),
    password(String.raw`\bmachine\s+\S+\s+password\s+${ARGUMENT}(?=["']?\s+login\b)`),
    password(
      String.raw`\b(?:identified (?:with \w+ )?by|(?:user|role) [^\n;]{1,100}?password) '(?<secret>[^'\n]{1,256})(?=')`,
      "gi",
    ),
    // In the query of a URL, and in a connection string.
    password(String.raw`[?&;](?:passw(?:or)?d|pass|pwd)=(?<secret>[^\s&;#"'${"`"}<>\\]{1,256})`, "gi"),
  ),
];

const SHAPES: ReadonlyArray<ShapeGroup> = [
  cuedBy(PREFIXED.map(([prefixes]) => prefixes).join("|"), {
    label: "token",
    pattern: new RegExp(`\\b(?<secret>${TOKEN})`, "g"),
  }),
  cuedBy("-----BEGIN", {
    label: "private-key",
    pattern:
      /-----BEGIN[A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{40})(?<secret>(?:(?!-----)[\s\S]){0,16384}(?=-----END)|(?:[\s\d→+>"',-]{1,16}[A-Za-z0-9+/=]{16,}){1,512})/g,
  }),
  cuedBy("://", {
    label: "password",
    pattern: /:\/\/[^\s:/@"'<>[]{0,128}:(?<secret>[^\s/"'<>]{3,256})(?=@[\w[])/g,
    confirms: isLiteral,
  }),
  cuedBy("://", { label: "token", pattern: /\bhttps?:\/\/(?<secret>[\w.~-]{20,256})(?=:?@\w)/g, confirms: isOpaque }),
  cuedBy("key=|sig=|auth=|signature=", {
    label: "token",
    pattern: /[?&](?:key|sig|auth|signature|x-amz-signature)=(?<secret>[\w.~%+/=-]{16,2048})/gi,
    confirms: isOpaque,
  }),
  cuedBy("bearer |basic ", {
    label: "authorization",
    pattern: /\b(?:[Bb]earer|Basic) (?<secret>[\w.~+/-]{12,}={0,2})/g,
    confirms: (secret) => isOpaque(secret) && /[\d=]|(?:[a-z][A-Z].*){3}/.test(secret.slice(0, 64)),
  }),
  cuedBy("passw|passphrase|secret|token|key", {
    label: "secret",
    pattern:
      /(?<name>passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|account|signing|encryption)[_-]?key)(?<sign> ?["']?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}| )(?<quote>["']?)(?<secret>(?<=["'])[^\s"']{6,4096}(?=\s?["'])|[^\s"'`,;&()<>{}[\]\\]{6,4096}(?![^\s"'`,;&)<>}\]\\]))/gi,
    confirms: isAssigned,
  }),
  ...PASSWORD_SHAPES,
];

const shapeFindings = (text: string, cued: number): Array<Finding> => {
  const findings: Array<Finding> = [];
  const groups = SHAPES.filter(({ cue, requires }) => cue & cued && (requires?.test(text) ?? true));
  for (const { label, pattern, confirms } of groups.flatMap(({ shapes }) => shapes)) {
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

const COOKIES =
  /(?:\b(?<isSet>set-)?cookie ?["']?: *["']?|\bcurl\b[^\n]{0,400}? (?:-b|--cookie)[ =] ?["']?)(?=[\w.$%-]{1,128}=)(?<pairs>(?:[^\n"'`]|(?<==)"[^\s"]*"){1,8192})/gi;
const COOKIE_CUE = cues.add(["cookie", "curl"]);
const COOKIE_VALUE = /(?:^|; *)[\w.$%-]{1,128}="?(?<value>[^\s;,"]*)/g;
/** Shorter values are settings, such as `dark` or `en-US`. */
const SHORTEST_COOKIE = 6;

/** A cookie's name stays. What follows the one cookie of `Set-Cookie` are its attributes. */
const cookieFindings = (text: string): Array<Finding> =>
  [...text.matchAll(COOKIES)].flatMap(({ 0: whole, index, groups }) => {
    const { isSet, pairs = "" } = groups ?? {};
    return [...pairs.matchAll(COOKIE_VALUE)].slice(0, isSet ? 1 : undefined).flatMap((cookie) => {
      const value = cookie.groups?.value ?? "";
      const end = index + whole.length - pairs.length + cookie.index + cookie[0].length;
      return value.length >= SHORTEST_COOKIE && isLiteral(value)
        ? [{ start: end - value.length, end, label: "cookie" }]
        : [];
    });
  });

/** No rule matches less than a name, a sign and a short value. */
const SHORTEST = 9;

/** Tool output is often JSON or a URL, where an escape's letters would hide the start of a token. Lengths are kept. */
const withoutEscapes = (text: string): string =>
  text.replace(/\\[nrt"]|%(?:20|3D)/g, (sequence) => (sequence === '\\"' ? ' "' : " ".repeat(sequence.length)));

const MASK = "[redacted]";

/** In order and apart, and never ending within a surrogate pair. */
const merged = (text: string, findings: Array<Finding>): ReadonlyArray<Finding> => {
  const apart: Array<Finding> = [];
  for (const { start, end: given, label } of findings.sort((one, other) => one.start - other.start)) {
    const end = given + Number((text.codePointAt(given - 1) ?? 0) > 0xffff);
    const last = apart.at(-1);
    if (last && start < last.end) apart[apart.length - 1] = { ...last, end: Math.max(last.end, end) };
    else apart.push({ start, end, label });
  }
  return apart;
};

export class Redactor {
  /** How many secrets have been replaced. */
  count = 0;

  text(text: string): string {
    return this.replaced(text, (label) => `[redacted:${label}]`);
  }

  /** Every byte that is no secret's keeps its offset. */
  masked(text: string): string {
    return this.replaced(text, (_, secret) => {
      const length = Buffer.byteLength(secret);
      return (length >= MASK.length ? MASK : "").padEnd(length, "*");
    });
  }

  /** Every string in an object, at any depth. */
  fields(fields: Readonly<Record<string, unknown>>): Record<string, unknown> {
    return Object.fromEntries(Object.entries(fields).map(([key, member]) => [key, this.value(member)]));
  }

  private replaced(text: string, markerOf: (label: string, secret: string) => string): string {
    if (text.length < SHORTEST) return text;
    const plain = withoutEscapes(text);
    const cued = cues.groupsIn(plain);
    const cookies = cued & COOKIE_CUE ? cookieFindings(plain) : [];
    const findings = merged(text, [...secretlintFindings(plain, cued), ...shapeFindings(plain, cued), ...cookies]);
    let kept = "";
    let at = 0;
    for (const { start, end, label } of findings) {
      kept += text.slice(at, start) + markerOf(label, text.slice(start, end));
      at = end;
    }
    this.count += findings.length;
    return kept + text.slice(at);
  }

  private value(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    return Predicate.isRecord(value) ? this.fields(value) : value;
  }
}
