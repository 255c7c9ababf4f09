/**
 * A deadline for silence. It counts the beats of a timer, not the clock, so that however long this process was itself
 * blocked or suspended, that passes for one beat.
 */

/** How long a daemon may give no sign of life. Its thread can be busy for some seconds with a large write. */
export const PATIENCE_MS = 20_000;

const BEATS = 20;

export class Watchdog {
  private timer: NodeJS.Timeout | undefined;
  private beats = 0;

  /** `onBeat` is told how long the silence has lasted. */
  constructor(
    private readonly patienceMs: number,
    private readonly onBeat: (silentMs: number) => void,
  ) {}

  /** Costs nothing while it runs already, and keeps no process alive. */
  start(): void {
    this.timer ??= setInterval(
      () => this.onBeat((++this.beats * this.patienceMs) / BEATS),
      this.patienceMs / BEATS,
    ).unref();
  }

  /** There was a sign of life. */
  reset(): void {
    this.beats = 0;
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.reset();
  }
}
