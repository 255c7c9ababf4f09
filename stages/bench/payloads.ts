/** New documents for benchmarks to write. No two share their text, so storing equal chunks once gains nothing. */
import { CORPUS_END } from "../../corpus-gen/corpus.js";
import { assistantMessage, userMessage } from "../../corpus-gen/prose.js";
import { Random } from "../../corpus-gen/random.js";
import { toolResult } from "../../corpus-gen/tools.js";
import { narrowed, projectTopic, type Topic } from "../../corpus-gen/topic.js";
import { type Document, DocumentId, ProjectId, SessionId } from "../../schemas/document.js";

const BENCH_PROJECT: ProjectId = ProjectId.make("benchmark");

const ID_DIGITS = 24;
const SESSION_DOCUMENTS = 100;

export class Payloads {
  readonly topic: Topic;
  private count = 0;
  private session = "";

  /** With the count of the store's versions as the seed, a stage that is run again writes other documents. */
  constructor(seed: number) {
    this.topic = projectTopic(new Random(seed, "payloads"), BENCH_PROJECT);
  }

  /** The text starts with the id, which is how a search finds this document alone. */
  document(kind: string, role: string, body: string): Document {
    const id = DocumentId.make(this.topic.random.hex(ID_DIGITS));
    if (this.count++ % SESSION_DOCUMENTS === 0) this.session = id;
    const [session, createdAt] = [SessionId.make(this.session), CORPUS_END + 1000 * this.count];
    // A flat string, so that neither arm pays for joining its pieces.
    const text = Buffer.from(`${id}\n${body}`).toString();
    return { id, project: BENCH_PROJECT, session, kind, role, createdAt, text };
  }

  message(): Document {
    const passage = narrowed(this.topic, 16);
    return this.topic.random.chance(0.3)
      ? this.document("message", "user", userMessage(passage))
      : this.document("message", "assistant", assistantMessage(passage));
  }

  /** A text of exactly `bytes` bytes, from what `write` gives for the room that the id leaves. */
  sized(kind: string, role: string, bytes: number, write: (room: number) => string): Document {
    const body = Buffer.alloc(bytes - ID_DIGITS - 1, "\n");
    body.write(write(body.length));
    return this.document(kind, role, body.toString());
  }

  result(bytes: number): Document {
    return this.sized("tool-result", "tool", bytes, (room) => toolResult(narrowed(this.topic, 150), room));
  }
}
