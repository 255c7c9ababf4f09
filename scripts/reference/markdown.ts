/** Pieces of Markdown, written as the formatter would leave them. */

export const code = (text: string): string => `\`${text}\``;

export const codes = (texts: ReadonlyArray<string>): string => texts.map(code).join(", ");

export const fenced = (text: string): string => `\`\`\`text\n${text}\n\`\`\``;

/** Plain text, whose angle brackets must not pass for HTML. */
export const prose = (text: string): string => text.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));

export const table = (header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): string => {
  const body = rows.map((row) => row.map((cell) => prose(cell).replaceAll("|", "\\|")));
  const widths = header.map((_, at) => Math.max(...[header, ...body].map((row) => row[at]?.length ?? 0)));
  return [header, widths.map((width) => "-".repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`)
    .join("\n");
};

export const paragraphs = (parts: ReadonlyArray<string>): string => parts.join("\n\n");
