/** Aligned as the formatter would leave it. */
export const markdownTable = (header: string[], rows: string[][]) => {
  const widths = header.map((_, at) => Math.max(...[header, ...rows].map((row) => row[at].length)));
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(
    (row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`,
  );
};
