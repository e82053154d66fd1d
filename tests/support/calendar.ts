const RealDate = Date;

/** Moves this process's `Date`, which goes on running. Timers keep to the real clock. Start it before the server. */
export class Calendar {
  private offset = 0;

  constructor(start: string) {
    this.set(start);
    const now = (): number => RealDate.now() + this.offset;
    globalThis.Date = new Proxy(RealDate, {
      construct: (target, given) => Reflect.construct(target, given.length ? given : [now()]),
      get: (target, name) => (name === 'now' ? now : Reflect.get(target, name)),
    });
  }

  set(instant: string): void {
    this.offset = RealDate.parse(instant) - RealDate.now();
  }

  pass(seconds: number): void {
    this.offset += seconds * 1000;
  }

  restore(): void {
    globalThis.Date = RealDate;
  }
}
