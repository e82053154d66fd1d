import type { ChangeSet } from '../../app/contract/changes.ts';
import type { Store } from '../../app/contract/stores.ts';
import { DAY_MS, dayOf } from '../../app/platform/dates.ts';
import type { Account } from '../../app/practice/index.ts';
import { bidRow, Operator } from '../changes/operator.ts';
import type { TestServer } from '../support/server.ts';

export const CHANGED_DAYS_AGO = 40;

/** Really raises four bids on the practice marketplace. */
export async function changeBids(server: TestServer, store: Store, account: Account): Promise<ChangeSet> {
  const { practice, client } = server;
  const operator = new Operator(client, store.id);
  const { keywords } = practice.state.market(account.id, 'US');
  const rows = keywords.slice(0, 4).map((keyword) => bidRow(keyword));
  return operator.carryOut(await operator.propose(practice.signInUrl(account, '/home'), rows));
}

export function backdate({ app }: TestServer, set: string, days: number): void {
  const at = Date.now() - days * DAY_MS;
  app.database.prepare('UPDATE change_rows SET sentAt = ? WHERE setId = ?').run(at, set);
  app.database.prepare('UPDATE change_sets SET createdAt = ? WHERE id = ?').run(new Date(at).toISOString(), set);
}

/**
 * Every keyword spends 10 a day and sells 1 order of 20, and after the change the untouched ones sell 2. The set's first
 * row then sells 5, its second none, its third 2, and its fourth spends a hundred times as much as any other.
 */
export async function addFigures({ app }: TestServer, { storeId, marketplace, rows }: ChangeSet): Promise<void> {
  const ids = [...rows.map(({ id }) => id), ...Array.from({ length: 12 }, (_, n) => `90000${n}`)];
  const days = Array.from({ length: 75 }, (_, n) => 75 - n);
  const dayAgo = (days: number): string => dayOf(Date.now() - days * DAY_MS);
  const ad_targets = ids.flatMap((target_id, at) =>
    days.map((ago) => {
      const orders = ago < CHANGED_DAYS_AGO ? ([5, 0][at] ?? 2) : 1;
      const spend = at === 3 ? 1000 : 10;
      const place = { day: dayAgo(ago), campaign_id: '1', ad_group_id: '2', target_id, target: target_id };
      return { ...place, impressions: 100, clicks: 10, spend, sales: 20 * orders, orders };
    }),
  );
  const period = { start: dayAgo(75), end: dayAgo(1) };
  await app.history.addRows(storeId, { name: 'Keywords', marketplace, period, tables: { ad_targets } });
}
