/** Reads documents out in the order of their admission, a page at a time. Importing them replays the store's history. */
import { Clock, Effect } from "effect";
import type { StoreError } from "../schemas/archive/errors.js";
import type { ExportCursor, Reply, RequestOf, ResultOf } from "../schemas/archive/protocol.js";
import { Catalog } from "./index/catalog.js";
import { KIND, labelOf, sequenceAt } from "./index/segment.js";
import { termId } from "./index/term-ids.js";
import type { Parts } from "./parts.js";
import type { Sequence } from "./store/keys.js";
import { Liveness, type VersionStates } from "./store/liveness.js";
import { Projects } from "./store/projects.js";
import { type Excerpt, Records } from "./store/records.js";
import { agentInId } from "./transcripts/format.js";

/** In order: the versions that are of the kind, and all those that the index has yet to take in. */
const possiblyOfKind = (kind: string, from: Sequence): Effect.Effect<Array<Sequence>, never, Catalog | Liveness> =>
  Effect.map(Effect.all([Catalog, Liveness]), ([catalog, states]) => {
    const { segments, through } = catalog.view();
    const label = termId("label", kind);
    const found = new Set<Sequence>();
    for (const { columns } of segments.filter(({ columns }) => columns.labels.includes(label))) {
      for (let window = 0; window < columns.count; window++) {
        if (labelOf(columns, window, KIND) === label) found.add(sequenceAt(columns, window));
      }
    }
    for (let sequence = Math.max(from, through + 1); sequence <= states.last; sequence++) found.add(sequence);
    return [...found].filter((sequence) => sequence >= from && !states.isRetired(sequence)).sort((a, b) => a - b);
  });

const PAGE_RECORDS = 512;
/** With 512 small headers and one with details apart, a page stays below the limit of a frame. */
const PAGE_BYTES = 4 * 1024 * 1024;

/** A superseded version whose replacement was forgotten would be current again wherever it was imported. */
const isReplayable = (states: VersionStates, sequence: Sequence): boolean => {
  const passed = new Set<Sequence>();
  for (let at: Sequence | undefined = sequence; at !== undefined && !passed.has(at); at = states.successor(at)) {
    if (states.isForgotten(at)) return false;
    passed.add(at);
  }
  return true;
};

export const exportPage = ({
  project,
  liveOnly,
  latestOfKind,
  from,
}: RequestOf<"exportPage">): Effect.Effect<Reply<"exportPage">, StoreError, Parts> =>
  Effect.gen(function* () {
    const [records, states, projects, now] = yield* Effect.all([Records, Liveness, Projects, Clock.currentTimeMillis]);
    const names = project && projects.namesOf(project);
    const ahead =
      latestOfKind === undefined
        ? Array.from(
            { length: Math.min(PAGE_RECORDS + 1, states.last + 1 - from.sequence) },
            (_, at) => from.sequence + at,
          )
        : yield* possiblyOfKind(latestOfKind, from.sequence);
    const [sequences, after] = [ahead.slice(0, PAGE_RECORDS), ahead[PAGE_RECORDS]];
    let next: ExportCursor | null = after === undefined ? null : { sequence: after, offset: 0 };

    const excerpts: Array<Excerpt> = [];
    let room = PAGE_BYTES;
    const wanted = sequences.filter((sequence) =>
      liveOnly ? states.isLive(sequence, now) : isReplayable(states, sequence),
    );
    for (const record of yield* records.get(wanted)) {
      if (record === undefined || (names && !names.includes(record.fields.project))) continue;
      if (latestOfKind !== undefined && record.fields.kind !== latestOfKind) continue;
      const start = record.sequence === from.sequence ? from.offset : 0;
      const end = Math.min(record.body.bytes, start + room);
      excerpts.push({ record, start, end });
      room = record.detailsApart ? 0 : room - (end - start);
      if (room > 0) continue;
      next =
        end < record.body.bytes
          ? { sequence: record.sequence, offset: end }
          : { sequence: record.sequence + 1, offset: 0 };
      break;
    }

    const texts = yield* records.texts(excerpts);
    const documents: Array<ResultOf<"exportPage">["documents"][number]> = [];
    const bytes: Array<Buffer> = [];
    for (const [at, { record, start }] of excerpts.entries()) {
      const [fields, text] = [yield* records.fields(record), texts[at]];
      if (fields === undefined || text === undefined) continue;
      // An export has no other way to say that a transcript's folder is a checkout of another project.
      const joined = agentInId(fields.id) ? { ...fields, project: projects.nameOf(fields.project) } : fields;
      documents.push({ fields: joined, size: text.length, offset: start, bytes: record.body.bytes });
      bytes.push(text);
    }
    return { result: { documents, next }, bytes: Buffer.concat(bytes) };
  });
