import type { Timed } from '../protocol.ts';

const SAMPLES = 20;

/**
 * Puts this computer's times on the server's clock, which may be set otherwise. A time comes out early by the quickest
 * recent call's journey, and never late, so no page passes for newer than it is.
 */
export class ServerClock {
  private offsets: number[] = [];

  /** Call as a call arrives. */
  note({ sentAt }: Timed): void {
    this.offsets = [sentAt - Date.now(), ...this.offsets].slice(0, SAMPLES);
  }

  /** Gives a function that always translates the same time alike, since the server knows a page by when it loaded. */
  translator(): (at: number) => number {
    const known = new Map([[0, 0]]);
    return (at) => {
      if (!known.has(at)) known.set(at, at + Math.max(...this.offsets));
      return known.get(at)!;
    };
  }
}
