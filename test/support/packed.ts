import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { tempFile, tempFolder } from "./files.js";

type Files = Record<string, string | Buffer>;

export const folderOf = (files: Files, folder = tempFolder()) => {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
};

const numbers = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
const shorts = (...values: number[]) => Buffer.from(new Uint16Array(values).buffer);

/** A zip archive with any names, even those that a library would refuse to write. */
export const zipOf = (files: Files, { mode = 0o100644, checksum = crc32 } = {}) => {
  const [bodies, table]: Buffer[][] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), deflateRawSync(content)];
    const sizes = numbers(checksum(content), data.length, Buffer.byteLength(content));
    const shared = Buffer.concat([shorts(20, 0x800, 8, 0, 33), sizes, shorts(name.length, 0)]);
    table.push(numbers(0x02014b50), shorts(0x314), shared, shorts(0, 0, 0), numbers(mode * 0x10000, offset), name);
    bodies.push(numbers(0x04034b50), shared, name, data);
    offset += 4 + shared.length + name.length + data.length;
  }
  const count = Object.keys(files).length;
  const end = [
    numbers(0x06054b50),
    shorts(0, 0, count, count),
    numbers(Buffer.concat(table).length, offset),
    shorts(0),
  ];
  return Buffer.concat([...bodies, ...table, ...end]);
};

export const parquetOf = async (name: string, rows: object[]) => {
  const [source, path] = [tempFile("rows.json", JSON.stringify(rows)), join(tempFolder(), name)];
  const instance = await DuckDBInstance.create();
  const db = await instance.connect();
  await db.run(`COPY (FROM read_json('${source}')) TO '${path}' (FORMAT parquet, COMPRESSION zstd)`);
  db.closeSync();
  instance.closeSync();
  return path;
};

export const BEIR_FILES = {
  "corpus.jsonl": '{"_id":"d1","text":"cars"}\n{"_id":"d2","text":"bikes"}\n',
  "queries.jsonl": '{"_id":"q1","text":"cars?"}\n',
  "qrels/test.tsv": "q1\td1\t1\n",
};

export const under = (folder: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
