/**
 * A first-come, first-served lock between threads. SQLite's own busy handler sleeps for up to 100 ms while the lock is
 * free and lets one connection starve the rest. With this, a connection starts as soon as the one before it commits.
 */

/** More than there are threads. Each waiter watches a cell of its own, so a release wakes only the next. */
const CELLS = 64;

export const makeTicketLock = (): SharedArrayBuffer =>
  new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT * (CELLS + 1));

export const inTurn = <A>(lock: SharedArrayBuffer, work: () => A): A => {
  const cells = new Int32Array(lock);
  const ticket = Atomics.add(cells, CELLS, 1);
  for (let called = Atomics.load(cells, ticket % CELLS); called !== ticket; ) {
    Atomics.wait(cells, ticket % CELLS, called);
    called = Atomics.load(cells, ticket % CELLS);
  }
  try {
    return work();
  } finally {
    Atomics.store(cells, (ticket + 1) % CELLS, ticket + 1);
    Atomics.notify(cells, (ticket + 1) % CELLS);
  }
};
