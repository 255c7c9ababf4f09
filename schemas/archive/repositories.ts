/** What tells that two working folders are checkouts of one repository. */
import { Schema } from "effect";
import { ProjectId } from "../document.js";

export const COMMIT = /^[0-9a-f]{7,64}$/;

/** A transcript's working folder, with what the transcript says of its repository. */
export const WorkingFolder = Schema.Struct({
  folder: ProjectId,
  /** As `remoteName` gives them. */
  remotes: Schema.Array(Schema.String),
  /** One that the repository holds, whole or abbreviated. */
  commit: Schema.optional(Schema.String.pipe(Schema.pattern(COMMIT))),
});
export type WorkingFolder = typeof WorkingFolder.Type;

const ADDRESS =
  /^(?:[a-z][a-z+]*:\/\/(?:[^/]*@)?([\w.-]+)(?::\d*)?\/|(?:[^@/:]+@)?([\w.-]{2,}):(?!\/\/)\/?)([^\s?#]+)/i;

/** `host/path`, the same for a remote's every spelling, and without credentials. A local one is its absolute path. */
export const remoteName = (url: string): string | undefined => {
  const local = /^(?:file:\/\/)?(\/.{1,1024}?)(?:\/?\.git)?\/?$/.exec(url.trim())?.[1];
  if (local !== undefined) return local;
  const [, host, shortHost, path] = ADDRESS.exec(url.trim().slice(0, 1024)) ?? [];
  const name = path?.replace(/(?:\.git)?\/*$/, "");
  // Hosts offer SSH on the port of HTTPS under a name of its own.
  return name && `${(host ?? shortHost)?.replace(/^(?:ssh|altssh|www)\./, "")}/${name}`.toLowerCase();
};
