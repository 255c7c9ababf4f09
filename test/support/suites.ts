import { tempFile } from "./files.js";

/** The lines of a suite in which each case has one document that holds its word. */
export const suiteLines = ({ name = "tiny", size = 3 } = {}) => {
  const numbers = Array.from({ length: size }, (_, at) => at);
  const place = { project: "p", session: "s", kind: "message" };
  return [
    { type: "suite", format: 1, name },
    ...numbers.map((at) => ({
      type: "document",
      id: `d${at}`,
      ...place,
      createdAt: at,
      text: `confidential zebra${at}x`,
    })),
    ...numbers.map((at) => ({
      type: "case",
      id: `c${at}`,
      project: "p",
      query: `zebra${at}x`,
      gold: [{ documentId: `d${at}` }],
    })),
  ].map((line) => JSON.stringify(line));
};

export const suiteFile = (options = {}) => tempFile("suite.jsonl", `${suiteLines(options).join("\n")}\n`);
