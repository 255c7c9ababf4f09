/** The dot product of two vectors of bytes, which lie one after the other at the start of the memory. */

memory.grow(1);

/** `dimensions` is a multiple of 16. */
export function dotProduct(dimensions: usize): i32 {
  let sums = i32x4.splat(0);
  for (let at: usize = 0; at < dimensions; at += 16) {
    const one = v128.load(at);
    const other = v128.load(dimensions + at);
    sums = i32x4.add(sums, i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_s(one), i16x8.extend_low_i8x16_s(other)));
    sums = i32x4.add(sums, i32x4.dot_i16x8_s(i16x8.extend_high_i8x16_s(one), i16x8.extend_high_i8x16_s(other)));
  }
  return (
    i32x4.extract_lane(sums, 0) +
    i32x4.extract_lane(sums, 1) +
    i32x4.extract_lane(sums, 2) +
    i32x4.extract_lane(sums, 3)
  );
}
