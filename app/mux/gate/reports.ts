import { within } from '../../platform/clock.ts';

const REPORT_MS = 3000;
const MAX_REMEMBERED = 2000;

/** What pages have said of their latest requests, by network id. A page reports one at about the time that it is paused. */
export class Reports<T> {
  private readonly known = new Map<string, T>();
  private readonly awaited = new Map<string, (report: T) => void>();

  add(networkId: string, report: T): void {
    this.known.set(networkId, report);
    this.awaited.get(networkId)?.(report);
    if (this.known.size > MAX_REMEMBERED) this.known.delete(this.known.keys().next().value ?? '');
  }

  peek(networkId = ''): T | undefined {
    return this.known.get(networkId);
  }

  /** Undefined if the report does not come. */
  of(networkId = ''): T | Promise<T | undefined> {
    const reported = (): Promise<T> => new Promise((resolve) => this.awaited.set(networkId, resolve));
    return this.peek(networkId) ?? within(REPORT_MS, reported()).finally(() => this.awaited.delete(networkId));
  }
}
