/** What tells that two working folders are checkouts of one repository. */
import { Schema } from "effect";
import { ProjectId } from "../document.js";

/** A transcript's working folder, with what the transcript says of its repository. */
export const WorkingFolder = Schema.Struct({
  folder: ProjectId,
  /** As `remoteName` gives them. */
  remotes: Schema.Array(Schema.String),
  commit: Schema.optional(Schema.String.pipe(Schema.pattern(/^[0-9a-f]{40,64}$/))),
});
export type WorkingFolder = typeof WorkingFolder.Type;

const ADDRESS =
  /^(?:[a-z][a-z+]*:\/\/(?:[^/]*@)?([\w.-]+)(?::\d*)?\/|(?:[^@/:]+@)?([\w.-]{2,}):(?!\/\/)\/?)([^\s?#]+)/i;

/** `host/path`, the same for a remote's every spelling, and without credentials. Undefined for a local path. */
export const remoteName = (url: string): string | undefined => {
  const [, host, shortHost, path] = ADDRESS.exec(url.trim().slice(0, 1024)) ?? [];
  const name = path?.replace(/(?:\.git)?\/*$/, "");
  // Hosts offer SSH on the port of HTTPS under a name of its own.
  return name && `${(host ?? shortHost)?.replace(/^(?:ssh|altssh|www)\./, "")}/${name}`.toLowerCase();
};
