import { log } from '../platform/log.ts';
import type { Outbox } from './chat/outbox.ts';
import type { ChannelDeps } from './deps.ts';
import type { MailDigests } from './mail/digest.ts';
import type { MailboxSync } from './mail/sync.ts';
import type { MailWaits } from './mail/waits.ts';

const TICK_MS = 2000;

/** Does what is due in mail and chat, by the database and the clock, so a sleep or a restart loses nothing. */
export class Channels {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: Pick<ChannelDeps, 'database' | 'alerts'>,
    private readonly sync: MailboxSync,
    private readonly waits: MailWaits,
    private readonly digests: MailDigests,
    private readonly chats: Outbox,
  ) {}

  start(): void {
    this.timer = setInterval(() => {
      this.tick().catch((error: unknown) => log.error({ err: error }, 'Mail or chat could not be dealt with'));
    }, TICK_MS);
  }

  /** One mailbox that hangs holds up no other's waits: the next tick deals with those. */
  async tick(): Promise<void> {
    this.deps.alerts.tellNews();
    const mail = this.sync.checkDue().then(() => this.deps.database.open && this.waits.wakeDue());
    await Promise.all([mail, this.chats.tick(), this.digests.tick()]);
  }

  close(): void {
    clearInterval(this.timer);
  }
}
