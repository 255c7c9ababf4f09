/**
 * The journal's file: a salt, and then numbered frames of changes. It is filled with zeros before its first use, since
 * a sync of bytes that a file already has costs half of one that must also record a new length.
 */
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { open, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { crc32 } from "node:zlib";
import type { Change } from "./entries.js";
import { syncFolder } from "./folder.js";

export const JOURNAL = "JOURNAL";
/** Above this, writing the bytes twice costs more than the cheaper sync saves. */
export const LARGEST_FRAME = 128 * 1024;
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

const frameAt = (file: Buffer, at: number, salt: number): (Frame & { readonly end: number }) | undefined => {
  const end = at + FRAME_HEADER <= file.length ? at + file.readUInt32LE(at + 4) : at;
  if (end < at + FRAME_HEADER || end > Math.min(file.length, at + LARGEST_FRAME)) return undefined;
  if (file.readUInt32LE(at) !== crc32(file.subarray(at + 4, end), salt)) return undefined;
  return { number: file.readUIntLE(at + 8, 6), changes: changesOf(file.subarray(at, end)), end };
};

const NO_FILE = Buffer.alloc(0);

const saltOf = (file: Buffer): number => (file.length < SALT_BYTES ? 0 : file.readUInt32LE());

export interface Lap {
  readonly frames: ReadonlyArray<Frame>;
  /** The number of the last of them, or 0. */
  readonly last: number;
  /** The offset after it. */
  readonly end: number;
}

/** The frames from the start of the file, as far as they are whole and follow each other. */
export const leadingFrames = (file: Buffer = NO_FILE): Lap => {
  const frames: Array<Frame> = [];
  for (let [last, end] = [0, SALT_BYTES]; ; ) {
    const frame = frameAt(file, end, saltOf(file));
    if (frame === undefined || frame.number <= last) return { frames, last, end };
    frames.push(frame);
    [last, end] = [frame.number, frame.end];
  }
};

/** Every whole frame in the order of writing: those after damage too, and older ones that were not written over. */
export const allFrames = (file: Buffer = NO_FILE, salt: number = saltOf(file)): ReadonlyArray<Frame> => {
  const frames: Array<Frame> = [];
  for (let at = SALT_BYTES; at < file.length; ) {
    const frame = frameAt(file, at, salt);
    if (frame) frames.push(frame);
    at = frame?.end ?? at + 1;
  }
  return frames.sort((one, other) => one.number - other.number);
};

export interface JournalFile {
  readonly salt: number;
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
    salt: saltOf(salt),
    hasRoom: (bytes) => end + bytes <= FILE_BYTES,
    append: (frame) => {
      const bytes = encode(frame, saltOf(salt));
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
