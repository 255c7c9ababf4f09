/** A file's bytes as the text that is ranked and shown. */
import { parse, type StringNode, type ValueNode } from "@humanwhocodes/momoa";
import { isNotebook } from "./file-kinds.js";

/** Each with its line break. */
export const linesOf = (text: string): Array<string> => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const isBlank = (line: string | undefined): boolean => line !== undefined && !/\S/.test(line);

const member = (node: ValueNode, key: string): ValueNode | undefined =>
  node.type === "Object"
    ? node.members.find(({ name }) => name.type === "String" && name.value === key)?.value
    : undefined;

const elementsOf = (node: ValueNode | undefined): Array<ValueNode> =>
  node?.type === "Array" ? node.elements.map(({ value }) => value) : node ? [node] : [];

const stringsOf = (node: ValueNode | undefined): Array<StringNode> =>
  elementsOf(node).filter((one) => one.type === "String");

/**
 * A notebook's cells, with all but code as comments, and without outputs. Jupyter writes each line of a cell on a line of
 * its own, and here it keeps that line's number. Where several share a line, they follow each other.
 */
const cellsOf = (json: string): string | undefined => {
  const cells = member(parse(json.replace(/^\ufeff/, "")).body, "cells");
  if (cells?.type !== "Array") return undefined;
  const lines: Array<string> = [];
  for (const cell of elementsOf(cells)) {
    const prefix = stringsOf(member(cell, "cell_type"))[0]?.value === "code" ? "" : "# ";
    for (const { value, loc } of stringsOf(member(cell, "source"))) {
      while (lines.length < loc.start.line - 1) lines.push("\n");
      for (const line of linesOf(value)) lines.push(`${prefix}${line}${line.endsWith("\n") ? "" : "\n"}`);
    }
  }
  return lines.join("").toWellFormed();
};

export const textOf = (path: string, bytes: Uint8Array): string => {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  try {
    return (isNotebook(path) ? cellsOf(text) : undefined) ?? text;
  } catch {
    // A notebook that is no JSON, as in the middle of a merge, is text like any other.
    return text;
  }
};
