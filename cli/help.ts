/** Reads what a command accepts from its definition, and writes its `--help` at one line a flag. */
import * as Args from "@effect/cli/Args";
import type { HelpDoc } from "@effect/cli/HelpDoc";
import type { Span } from "@effect/cli/HelpDoc/Span";
import * as Options from "@effect/cli/Options";
import type { Usage } from "@effect/cli/Usage";
import { Option } from "effect";
import { table } from "./table.js";

export interface About {
  /** One line, also shown in the list of commands. */
  readonly summary: string;
  /** Whole command lines. */
  readonly examples: readonly [string, ...ReadonlyArray<string>];
}

export interface Parameter {
  /** With their dashes. Empty for a positional argument. */
  readonly names: ReadonlyArray<string>;
  readonly label: string;
  readonly description: string;
  readonly takesValue: boolean;
  readonly required: boolean;
  readonly repeats: boolean;
}

const spanText = (span: Span): string => {
  if (span._tag === "Sequence") return spanText(span.left) + spanText(span.right);
  return typeof span.value === "string" ? span.value : spanText(span.value);
};

/** The paragraphs, without colours. */
export const plainText = (doc: HelpDoc): ReadonlyArray<string> => {
  switch (doc._tag) {
    case "Empty":
      return [];
    case "Sequence":
      return [doc.left, doc.right].flatMap(plainText);
    case "Enumeration":
      return doc.elements.flatMap(plainText);
    case "DescriptionList":
      return doc.definitions.flatMap(([, definition]) => plainText(definition));
    default:
      return [spanText(doc.value)];
  }
};

const fromUsage = (usage: Usage, description: string): ReadonlyArray<Parameter> => {
  switch (usage._tag) {
    case "Named": {
      const names = usage.names.filter((name) => name.startsWith("-"));
      const value = Option.toArray(usage.acceptedValues).map((text) => text.replaceAll(" | ", "|"));
      const [name = ""] = usage.names;
      const positional = value[0] ?? name.replace(/^<|>$/g, "").toUpperCase();
      const label = names.length > 0 ? [names.join(", "), ...value].join(" ") : positional;
      const takesValue = names.length === 0 || value.length > 0;
      return [{ names, label, description, takesValue, required: takesValue, repeats: false }];
    }
    case "Optional":
      return fromUsage(usage.usage, description).map((inner) => ({ ...inner, required: false }));
    case "Repeated":
      return fromUsage(usage.usage, description).map((inner) => ({ ...inner, required: false, repeats: true }));
    case "Alternation":
      return [usage.left, usage.right].flatMap((side) => fromUsage({ _tag: "Optional", usage: side }, description));
    case "Concat":
      return [usage.left, usage.right].flatMap((side) => fromUsage(side, description));
    default:
      return [];
  }
};

/** The library's first paragraph names the type, and the second is the description. */
const descriptionOf = (help: HelpDoc): string => plainText(help)[1] ?? "";

export const parametersOf = (config: object): ReadonlyArray<Parameter> =>
  Object.values(config).flatMap((entry) => {
    if (Args.isArgs(entry)) return fromUsage(Args.getUsage(entry), descriptionOf(Args.getHelp(entry)));
    if (Options.isOptions(entry)) return fromUsage(Options.getUsage(entry), descriptionOf(Options.getHelp(entry)));
    return parametersOf(entry);
  });

export const helpText = (invocation: string, about: About, parameters: ReadonlyArray<Parameter>): string => {
  const dots = ({ repeats }: Parameter): string => (repeats ? "..." : "");
  const synopsis = parameters
    .filter(({ names, required }) => names.length === 0 || required)
    .map((parameter) => (parameter.required ? parameter.label : `[${parameter.label}]`) + dots(parameter));
  const rows = parameters.map((parameter) => [`  ${parameter.label}${dots(parameter)}`, parameter.description]);
  return [
    about.summary,
    `Usage: ${[invocation, ...synopsis, "[FLAGS]"].join(" ")}`,
    table([], rows),
    `Example:\n${about.examples.map((example) => `  ${example}`).join("\n")}`,
  ].join("\n\n");
};
