/** Distances between the signs of vectors. The memory begins with a probe: a query's code, and a mask of the bits that count. */

memory.grow(1);

/** The fewest bits of the mask in which any code from `start` up to `end` differs from the probe; `far` if there is none. */
export function leastDistance(start: usize, end: usize, codeBytes: usize, far: i32): i32 {
  let least = far;
  for (let code = start; code < end; code += codeBytes) {
    let distance: i64 = 0;
    for (let at: usize = 0; at < codeBytes; at += 8)
      distance += popcnt((load<i64>(code + at) ^ load<i64>(at)) & load<i64>(codeBytes + at));
    least = min(least, i32(distance));
  }
  return least;
}
