/** Which documents a request to forget names. */
import { Clock, Effect } from "effect";
import type { ForgetRequest } from "../../schemas/archive/requests.js";
import type { DocumentFields, ProjectId } from "../../schemas/document.js";
import { Projects } from "../store/projects.js";
import { agentInId } from "../transcripts/format.js";

export type Selector = (fields: DocumentFields) => boolean;

export const selector = ({
  project,
  documents,
  session,
  kinds,
  before,
  expired,
}: ForgetRequest): Effect.Effect<Selector, never, Projects> =>
  Effect.map(Effect.all([Projects, Clock.currentTimeMillis]), ([projects, now]) => {
    const names = project && projects.namesOf(project);
    const ids = documents && new Set(documents);
    const resolved = new Map<ProjectId, ProjectId>();
    const presentName = (stored: ProjectId): ProjectId => {
      const name = resolved.get(stored) ?? projects.resolve(stored);
      resolved.set(stored, name);
      return name;
    };
    // A transcript whose folder has since joined a repository is that repository's at its next import.
    const isInProject: Selector = (fields) =>
      !names ||
      names.includes(fields.project) ||
      (agentInId(fields.id) !== undefined && names.includes(presentName(fields.project)));
    return (fields) =>
      (ids?.has(fields.id) ?? true) &&
      (kinds?.includes(fields.kind) ?? true) &&
      (session === undefined || fields.session === session) &&
      (before === undefined || fields.createdAt < before) &&
      (expired === undefined || (fields.expiresAt !== undefined && fields.expiresAt <= now)) &&
      isInProject(fields);
  });
