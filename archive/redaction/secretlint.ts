/**
 * secretlint's recommended rules. They are called without its engine, which obeys `secretlint-disable` comments in the
 * text and keeps a profile of every call for as long as the process lives.
 */
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintRuleReportDescriptor, SecretLintSourceCode } from "@secretlint/types";
import type { Finding } from "./finding.js";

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

export const secretlintFindings = (text: string): Array<Finding> => {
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
