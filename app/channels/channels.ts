import { log } from '../platform/log.ts';
import { Outbox } from './chat/outbox.ts';
import { Webhooks } from './chat/webhooks.ts';
import { Mail } from './mail/mail.ts';
import type { ChannelDeps, Clock } from './parts.ts';

const TICK_MS = 2000;

/** Mail and chat. What is due follows from the database and the clock, so a sleep or a restart loses nothing. */
export class Channels {
  readonly mail: Mail;
  readonly webhooks: Webhooks;
  readonly chats: Outbox;
  readonly clock: Clock;
  private timer: NodeJS.Timeout | undefined;

  constructor(deps: ChannelDeps) {
    this.clock = deps.clock;
    this.mail = new Mail(deps);
    this.webhooks = new Webhooks(deps);
    this.chats = new Outbox(deps, this.webhooks);
  }

  start(): void {
    this.timer = setInterval(() => {
      this.tick().catch((error: unknown) => log.error({ err: error }, 'Mail or chat could not be dealt with'));
    }, TICK_MS);
  }

  async tick(): Promise<void> {
    await Promise.all([this.mail.tick(), this.chats.tick()]);
  }

  close(): void {
    clearInterval(this.timer);
    this.mail.close();
    this.webhooks.close();
  }
}
