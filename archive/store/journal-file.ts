/**
 * The journal's file: a salt, and then numbered frames of changes. It is filled with zeros before its first use, since
 * a sync of bytes that a file already has costs half of one that must also record a new length.
 */
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { open, readFile, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import type { Change } from "./entries.js";
import { syncFolder } from "./wal-sync.js";

const FILE_BYTES = 2 * 1024 * 1024;
/** Every checksum starts from the salt, so that no stored text can pass for a frame once the file is written over. */
const SALT_BYTES = 4;
/** The checksum of the rest, the frame's length and its number. */
const FRAME_HEADER = 4 + 4 + 6;
/** The lengths of the key and of the value; -1 for a deletion. */
const CHANGE_HEADER = 2 + 4;

export interface Frame {
  readonly number: number;
  readonly changes: ReadonlyArray<Change>;
}

export const frameBytes = (changes: ReadonlyArray<Change>): number =>
  changes.reduce((sum, [key, value]) => sum + CHANGE_HEADER + key.length + (value?.length ?? 0), FRAME_HEADER);

const encode = ({ number, changes }: Frame, salt: number): Buffer => {
  const frame = Buffer.allocUnsafe(frameBytes(changes));
  let at = frame.writeUIntLE(number, frame.writeUInt32LE(frame.length, 4), 6);
  for (const [key, value] of changes) {
    at = frame.writeInt32LE(value?.length ?? -1, frame.writeUInt16LE(key.length, at));
    frame.set(key, at);
    if (value) frame.set(value, at + key.length);
    at += key.length + (value?.length ?? 0);
  }
  frame.writeUInt32LE(crc32(frame.subarray(4), salt));
  return frame;
};

const changesOf = (frame: Buffer): Array<Change> => {
  const changes: Array<Change> = [];
  for (let at = FRAME_HEADER; at < frame.length; ) {
    const keyEnd = at + CHANGE_HEADER + frame.readUInt16LE(at);
    const size = frame.readInt32LE(at + 2);
    changes.push([frame.subarray(at + CHANGE_HEADER, keyEnd), size < 0 ? null : frame.subarray(keyEnd, keyEnd + size)]);
    at = keyEnd + Math.max(0, size);
  }
  return changes;
};

/** The frames up to the first that is not whole. Those at the end may be older ones that were not yet written over. */
export const readFrames = async (path: string): Promise<ReadonlyArray<Frame>> => {
  const file = fs.existsSync(path) ? await readFile(path) : Buffer.alloc(0);
  const frames: Array<Frame> = [];
  for (let at = SALT_BYTES; at + FRAME_HEADER <= file.length; ) {
    const frame = file.subarray(at, at + file.readUInt32LE(at + 4));
    if (frame.length < FRAME_HEADER || frame.readUInt32LE() !== crc32(frame.subarray(4), file.readUInt32LE())) break;
    frames.push({ number: frame.readUIntLE(8, 6), changes: changesOf(frame) });
    at += frame.length;
  }
  return frames;
};

export interface JournalFile {
  readonly hasRoom: (bytes: number) => boolean;
  /** On disk when it returns. It blocks, because a trip to the thread pool and back takes as long as a fast sync. */
  readonly append: (frame: Frame) => void;
  readonly rewind: () => void;
  readonly close: () => Promise<void>;
}

export const createJournalFile = async (path: string): Promise<JournalFile> => {
  const salt = randomBytes(SALT_BYTES);
  const handle = await open(path, "w", 0o600);
  try {
    await handle.writeFile(Buffer.concat([salt], FILE_BYTES));
    await handle.sync();
    await syncFolder(dirname(path));
  } catch (error) {
    await handle.close();
    await rm(path);
    throw error;
  }
  let end = SALT_BYTES;
  return {
    hasRoom: (bytes) => end + bytes <= FILE_BYTES,
    append: (frame) => {
      const bytes = encode(frame, salt.readUInt32LE());
      for (let at = 0; at < bytes.length; ) at += fs.writeSync(handle.fd, bytes, at, bytes.length - at, end + at);
      fs.fdatasyncSync(handle.fd);
      end += bytes.length;
    },
    rewind: () => {
      end = SALT_BYTES;
    },
    close: () => handle.close(),
  };
};
