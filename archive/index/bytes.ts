/** Writes variable-length integers, seven bits a byte, and 48-bit term ids, as the blocks of a segment hold them. */
export class ByteWriter {
  length = 0;
  private buffer: Uint8Array = new Uint8Array(1024);

  /** For values below 2^31. */
  varint(value: number): void {
    this.reserve(5);
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.length++] = rest | 0x80;
    this.buffer[this.length++] = rest;
  }

  termId(id: number): void {
    this.reserve(6);
    const high = (id / 2 ** 32) | 0;
    for (let shift = 8; shift >= 0; shift -= 8) this.buffer[this.length++] = high >>> shift;
    for (let shift = 24; shift >= 0; shift -= 8) this.buffer[this.length++] = id >>> shift;
  }

  /** Moves all the bytes of `other` to the end of this one. */
  drain(other: ByteWriter): void {
    this.reserve(other.length);
    if (other.length > 64) this.buffer.set(other.buffer.subarray(0, other.length), this.length);
    else for (let at = 0; at < other.length; at++) this.buffer[this.length + at] = other.buffer[at] ?? 0;
    this.length += other.length;
    other.length = 0;
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** A copy of what was written. The writer starts again. */
  take(): Uint8Array {
    const bytes = this.buffer.slice(0, this.length);
    this.length = 0;
    return bytes;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const grown = new Uint8Array(2 * (this.length + bytes));
    grown.set(this.buffer);
    this.buffer = grown;
  }
}

export class ByteReader {
  constructor(
    public bytes: Uint8Array,
    public at: number = 0,
  ) {}

  varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  termId(): number {
    return this.threeBytes() * 2 ** 24 + this.threeBytes();
  }

  private threeBytes(): number {
    const { bytes, at } = this;
    this.at += 3;
    return ((bytes[at] ?? 0) << 16) | ((bytes[at + 1] ?? 0) << 8) | (bytes[at + 2] ?? 0);
  }
}
