/**
 * What the index takes from a document's metadata: its agent, and the files that a tool call edited or read. Every tail
 * of a path is a term, so that `src/app.ts` finds the file in whichever clone or worktree it lay.
 */
import { posix } from "node:path";
import type { DocumentFields } from "../../schemas/document.js";
import { touchedFiles } from "../transcripts/files.js";
import { agentInId } from "../transcripts/format.js";
import { type TermId, termId } from "./term-ids.js";

export const agentOf = ({ id, metadata }: DocumentFields): string | undefined =>
  typeof metadata?.agent === "string" ? metadata.agent : agentInId(id);

/** The weaker first. */
export const FILE_USES = ["read", "edited"] as const;
export type FileUse = (typeof FILE_USES)[number];

const MOST_FOLDERS = 24;

const normalPath = (path: string): string => posix.normalize(path.normalize().replaceAll("\\", "/"));

const isAbsolute = (path: string): boolean => /^(?:[A-Za-z]:)?\//.test(path);

/** `/a/b` gives `b` and `a/b`. */
const tailsOf = (path: string): Array<string> => {
  const names = path.split("/").filter(Boolean).slice(-MOST_FOLDERS);
  return names.map((_, at) => names.slice(at).join("/"));
};

const tailId = (use: FileUse, tail: string): TermId => termId("file", `${use} tail ${tail}`);
const wholeId = (use: FileUse, path: string): TermId => termId("file", `${use} whole ${path}`);

const LONGEST_CALL = 256 * 1024;

/** `text` is the start of the document's. */
export const fileIdsOf = (fields: DocumentFields, text: Buffer): Array<TermId> => {
  if (fields.metadata === undefined) return [];
  const files = touchedFiles(fields, fields.kind === "tool-call" ? text.toString("utf8", 0, LONGEST_CALL) : "");
  return FILE_USES.flatMap((use) =>
    files[use]
      .map(normalPath)
      .flatMap((path) => [wholeId(use, path), ...tailsOf(path).map((tail) => tailId(use, tail))]),
  );
};

/**
 * The terms of which a document that used a file has at least one. An absolute path also finds the calls that named
 * the file by a relative one and, if it lies in one of the `projects`, those in that project's other checkouts.
 */
export const fileIdsFor = (use: FileUse, file: string, projects: ReadonlyArray<string>): Array<TermId> => {
  const path = normalPath(file);
  if (!isAbsolute(path))
    return tailsOf(path)
      .slice(0, 1)
      .map((tail) => tailId(use, tail));
  const inProjects = projects
    .map((project) => `${normalPath(project)}/`)
    .flatMap((root) => (path.startsWith(root) ? [path.slice(root.length)] : []));
  const others =
    inProjects.length > 0
      ? inProjects.map((tail) => tailId(use, tail))
      : tailsOf(path).map((tail) => wholeId(use, tail));
  return [wholeId(use, path), ...others];
};
