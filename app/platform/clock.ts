const TICK_MS = 250;
const LONGEST_GAP_MS = 2000;

let readAt = performance.now();
// It starts at the time of day, so that 0 can stand for long ago.
let awake = Date.now();

/**
 * Milliseconds for which this process has been awake: the clock for deadlines. It is read at every tick, so a much
 * longer gap means that the computer slept or the process was suspended, and is not counted.
 */
export function awakeNow(): number {
  const gap = performance.now() - readAt;
  readAt += gap;
  awake += gap < LONGEST_GAP_MS ? gap : TICK_MS;
  return awake;
}

setInterval(awakeNow, TICK_MS).unref();

/** `setTimeout` by that clock, since on macOS and in a virtual machine timers run on through sleep. Gives its cancel. */
export function afterAwake(ms: number, act: () => void, { keepsAlive = true } = {}): () => void {
  const deadline = awakeNow() + ms;
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    timer = setTimeout(() => (deadline - awakeNow() >= 1 ? wait(deadline - awakeNow()) : act()), left);
    if (!keepsAlive) timer.unref();
  };
  wait(ms);
  return () => clearTimeout(timer);
}

/** `AbortSignal.timeout` by that clock. */
export function awakeTimeout(ms: number): AbortSignal {
  const controller = new AbortController();
  const timedOut = (): void => controller.abort(new DOMException('The operation timed out.', 'TimeoutError'));
  afterAwake(ms, timedOut, { keepsAlive: false });
  return controller.signal;
}

/** Undefined if the work takes longer; it is not cancelled. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let cancel: (() => void) | undefined;
  const late = new Promise<undefined>((resolve) => {
    cancel = afterAwake(ms, () => resolve(undefined));
  });
  return Promise.race([work, late]).finally(cancel);
}
