// One export routine across a small and a large fleet, against a plain Playwright script: fleet.ts [10] [100]
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { lastDays } from '../../app/practice/calendar.ts';
import { type Account, salesTotals, startPractice } from '../../app/practice/index.ts';
import { exportByHand } from './fleet/playwright.ts';
import { printTable, startProduct } from './support.ts';

const [small = 10, large = 100] = process.argv.slice(2).map(Number);
const practice = await startPractice({ port: 0, queueMs: 200 });
const accounts = practice.accounts.filter(({ totpSeed }) => !totpSeed);
const period = lastDays(practice.state.market(accounts[0]!.id, 'US').today, 30);

const accountOf = (store: number): Account => accounts[store % accounts.length]!;

function isCorrect(store: number, printed: string | null): boolean {
  const { orders, units, sales } = salesTotals(practice.state.market(accountOf(store).id, 'US'), period);
  return printed?.includes(`Orders: ${orders}\nUnits: ${units}\nSales: ${sales} USD`) ?? false;
}

/** The resident memory of a process and all below it, in MB. Shared pages count once for each process. */
async function memoryOf(root: number): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const all = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const below = (pid: number): number =>
    all.reduce((sum, [own, parent, rss]) => sum + (own === pid ? rss! : parent === pid ? below(own!) : 0), 0);
  return below(root) / 1024;
}

/** A new server each time, so every store starts a browser with an empty profile and signs in. */
async function withShopmux(count: number) {
  const product = await startProduct();
  const { client } = product;
  try {
    for (let at = 0; at < count; at++) {
      const { email, password } = accountOf(at);
      const { id } = await client.addStore({ name: `Store ${at}`, context: `${practice.url} as ${email}` });
      await client.setSecret({ store: id, name: 'password', value: password, sites: [practice.url] });
    }
    const work = { routine: 'practice-sales-export', params: { period: `${period.from} to ${period.to}` } };
    let batch = await client.startBatch({ target: { all: true }, work });
    let peak = 0;
    while (!batch.endedAt) {
      if (batch.inbox[0]) throw new Error(`The batch waits for a person: ${batch.inbox[0].summary}`);
      await sleep(1000);
      peak = Math.max(peak, await memoryOf(product.pid));
      batch = await client.getBatch({ id: batch.id });
    }
    if (batch.status !== 'done') console.error(batch.summary);
    return {
      seconds: (Date.parse(batch.endedAt) - Date.parse(batch.createdAt)) / 1000 / count,
      correct: batch.runs.filter((run, at) => run.modelCalls === 0 && isCorrect(at, run.result)).length,
      peak,
      atOnce: (await client.getSettings({}))['tasks.concurrency'],
    };
  } finally {
    await product.close();
  }
}

async function withPlaywright(from: number, to: number, atOnce: number) {
  const start = performance.now();
  let [next, correct] = [from, 0];
  const worker = async (): Promise<void> => {
    for (let at = next++; at < to; at = next++)
      if (isCorrect(at, await exportByHand(practice.url, accountOf(at), period))) correct++;
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return { seconds: (performance.now() - start) / 1000, correct };
}

await exportByHand(practice.url, accountOf(0), period);
const few = await withShopmux(small);
// Playwright has half its stores before ours and half after, so that a machine whose speed drifts favours neither.
const before = await withPlaywright(0, large >> 1, few.atOnce);
const many = await withShopmux(large);
const after = await withPlaywright(large >> 1, large, few.atOnce);
const plain = { seconds: (before.seconds + after.seconds) / large, correct: before.correct + after.correct };
await practice.close();

const compared = (value: number, base: number, unit: 's' | 'MB'): string[] => [
  ...[value, base].map((each) => `${each.toFixed(unit === 's' ? 2 : 0)} ${unit}`),
  `${(value / base).toFixed(2)}x`,
];
const [correct, runs] = [few.correct + many.correct, small + large];
printTable(
  [`Measure (${many.atOnce} at once)`, 'Value', 'Against', 'Ratio', 'Target'],
  [
    [
      'Correct with no model call, against stores run',
      `${correct}`,
      `${runs}`,
      `${(correct / runs).toFixed(2)}x`,
      'all',
    ],
    [`Time per store, ${large} against ${small}`, ...compared(many.seconds, few.seconds, 's'), 'at most 1.2x'],
    [`Peak memory, ${large} against ${small}`, ...compared(many.peak, few.peak, 'MB'), 'at most 1.3x'],
    [`Time per store at ${large}, against Playwright`, ...compared(many.seconds, plain.seconds, 's'), 'at most 0.9x'],
  ],
);
if (correct < runs || plain.correct < large)
  throw new Error(`Some totals were wrong (Playwright: ${plain.correct} right).`);
