/** Replaces each secret with a marker that says what sort it was. Everything around it stays as it is. */
import { Predicate } from "effect";
import { secretlintFindings } from "./secretlint.js";
import { shapeFindings } from "./shapes.js";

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
