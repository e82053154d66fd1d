import { findMarketplace } from '../marketplaces/marketplaces.ts';
import type { QueuedTask } from '../task-records/row.ts';

const STARVED_MS = 10 * 60_000;

/** Who is next. People's own tasks go first, in order; batches share what is left, by store and then by batch. */
export class QueueOrder {
  /** The batches that have had a turn, the latest last. */
  private served: string[] = [];
  private batchSeenAt = 0;

  /** `queued` is oldest first. */
  next(queued: QueuedTask[], running: QueuedTask[], now = Date.now()): QueuedTask | undefined {
    if (running.some(({ batch }) => batch)) this.batchSeenAt = now;
    const own = queued.find(({ batch }) => !batch);
    const batched = queued.filter(({ batch }) => batch);
    const starved = batched[0] && now - Math.max(this.batchSeenAt, Date.parse(batched[0].createdAt)) > STARVED_MS;
    if (own && !starved) return own;

    const batches = new Set(batched.map(({ batch }) => batch));
    this.served = this.served.filter((batch) => batches.has(batch));
    const sharing = (row: QueuedTask, key: 'storeId' | 'batch'): number =>
      running.filter((each) => each[key] === row[key]).length;
    return batched
      .map((row) => ({
        row,
        store: sharing(row, 'storeId'),
        batch: sharing(row, 'batch'),
        turn: this.served.indexOf(row.batch!),
      }))
      .sort((a, b) => a.store - b.store || a.batch - b.batch || a.turn - b.turn)[0]?.row;
  }

  started({ batch }: QueuedTask, now = Date.now()): void {
    if (!batch) return;
    this.served = [...this.served.filter((each) => each !== batch), batch];
    this.batchSeenAt = now;
  }
}

type Claim = Pick<QueuedTask, 'storeId' | 'marketplace' | 'job'>;

/** The choice of country belongs to the sign-in, so two countries of one platform cannot share a browser. */
export function mustTakeTurns(a: Claim, b: Claim): boolean {
  if (!a.storeId || a.storeId !== b.storeId) return false;
  const switches = ({ job }: Claim): boolean => !!job?.routine?.switchesMarketplace;
  if (switches(a) || switches(b)) return [a, b].every((each) => each.marketplace || switches(each));
  if (!a.marketplace || !b.marketplace) return false;
  const [one, other] = [findMarketplace(a.marketplace), findMarketplace(b.marketplace)];
  // A schedule saved by an earlier version may name a site that is not known.
  return one && other ? one.platform === other.platform && one !== other : a.marketplace !== b.marketplace;
}
