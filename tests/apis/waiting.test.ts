import { expect, it, onTestFinished, vi } from 'vitest';
import { RouteRun } from '../../app/changes/appliers/api/route-run.ts';

const clock = vi.hoisted(() => ({ now: 0 }));
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms: number) => void (clock.now += ms) }));

function runOf(rows: any[], comparison: string): RouteRun {
  const spies = [vi.spyOn(performance, 'now'), vi.spyOn(Date, 'now')].map((spy) =>
    spy.mockImplementation(() => clock.now),
  );
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  const writer = {
    rowsAtOnce: 100,
    settlesWithinMs: 900_000,
    read: async (_api: unknown, _place: unknown, asked: unknown[]) => asked.map(() => ({ value: null })),
    writes: () => [],
  };
  const context: any = {
    database: { transaction: (work: unknown) => work },
    stores: { find: () => ({ paused: false }) },
    sets: { stillOpen: (_: unknown, numbers: number[]) => rows.filter(({ n }) => numbers.includes(n)) },
    states: { isRevoked: () => false, compare: () => comparison, conclude: ({ row }: any) => (row.status = 'failed') },
    set: {},
    signal: new AbortController().signal,
    until: Infinity,
  };
  return new RouteRun(context, { link: { api: () => ({}), service: { name: 'Shop', writer } } } as any, rows);
}

it('waits out each of many accepted rows that never go live', async () => {
  const rows = Array.from({ length: 60 }, (_, n) => ({
    n,
    label: 'Mug',
    status: 'sent',
    sentAt: clock.now - n * 1000,
  }));
  const run = runOf(rows, 'differs');
  await run.toEnd();
  expect([...run.reasons.values()].map(String)).toEqual(rows.map(() => expect.stringContaining('does not show it')));
});

it('gives up on a row that can never be sent', async () => {
  await expect(runOf([{ n: 1, status: 'approved' }], 'busy').toEnd()).rejects.toThrow('1 row could not be sent');
});
