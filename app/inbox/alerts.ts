import type { Feed } from '../platform/feed.ts';
import type { Alert, Decision, Inbox, Request } from './inbox.ts';

/** The inbox items that belong to no task. Only admins see them. */
export class Alerts {
  constructor(
    private readonly inbox: Inbox,
    private readonly feed: Feed,
    private readonly opened: (alert: Alert) => void,
  ) {}

  /** Does nothing while one about the subject is open. */
  raise(title: string, request: Request & { subject: string }): void {
    if (this.about(request.subject)) return;
    this.inbox.add({ title }, request);
    this.opened(this.about(request.subject)!);
    this.feed.publish({ topic: 'inbox', storeId: null });
  }

  clear(subject: string, decision: Decision = 'withdrawn'): void {
    const alert = this.about(subject);
    if (!alert) return;
    this.inbox.close(alert.id, decision);
    this.feed.publish({ topic: 'inbox', storeId: null });
  }

  private about(subject: string): Alert | undefined {
    return this.inbox.alerts().find((alert) => alert.subject === subject);
  }
}
