import { Channels } from '../../app/channels/channels.ts';
import type { TestServer } from '../support/server.ts';

/** The time as mail and chat see it. It stands still until a test moves it. */
export class TestClock {
  time = Date.now();
  readonly now = (): number => this.time;

  constructor(private readonly server: () => TestServer) {}

  /** Takes over from the server's own timer, so that nothing happens unasked. Call it again after a restart. */
  install(): void {
    const { channels, clock } = this.server().app;
    clock.now = this.now;
    channels.tick = async () => {};
  }

  async pass(seconds: number): Promise<void> {
    this.time += seconds * 1000;
    await Channels.prototype.tick.call(this.server().app.channels);
  }
}
