import { openArchive } from "../../api/archive.js";
import { connect, promiseClient, stop } from "../../api/promises.js";
import { atEnd } from "./cleanup.js";
import { tempFolder } from "./files.js";

/** A document with every required field. */
export const doc = (id: string, text: string, rest: object = {}) => ({
  id,
  project: "p",
  session: `session of ${id}`,
  kind: "message",
  createdAt: 1000,
  text,
  ...rest,
});

/** A new store's folder, whose daemon is stopped when the test file ends. */
export const tempStore = () => {
  const store = tempFolder();
  atEnd(() => stop(store));
  return store;
};

const closedAtEnd = async (opening: ReturnType<typeof connect>) => {
  const client = await opening;
  atEnd(client.close);
  return client;
};

/** A store opened in the test's own process. */
export const localArchive = (store = tempFolder()) => closedAtEnd(promiseClient(openArchive(store)));

/** A client of a real daemon. */
export const daemonArchive = (store = tempStore(), options = {}) => closedAtEnd(connect({ store, ...options }));

export const idsOf = ({ hits }) => hits.map((hit) => hit.documentId);

export const exported = async (archive, request = {}) => {
  const documents = [];
  for await (const document of archive.export(request)) documents.push(document);
  return documents;
};
