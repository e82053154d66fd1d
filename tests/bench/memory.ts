import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSite } from '../support/site.ts';
import { median, printTable, startProduct } from './support.ts';

const [product, site] = await Promise.all([startProduct(), startSite()]);
const { client } = product;
const store = await client.addStore({ name: 'Bench' });
const resident = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(product.pid)])) / 1024;

/** Each task opens a tab, loads a page and ends. The figure is the median of the last twenty readings. */
async function after(count: number): Promise<number> {
  const readings: number[] = [];
  let started = 0;
  const worker = async () => {
    while (started++ < count) {
      let task = await client.launchTask({
        store: store.id,
        goal: 'Look',
        script: `goto_url("${site.url()}"); print(page_info())`,
      });
      while (!task.endedAt) task = await sleep(200).then(() => client.getTask({ id: task.id }));
      if (task.status !== 'done') throw new Error(`A task ended ${task.status}: ${task.detail}`);
      readings.push(resident());
    }
  };
  await Promise.all([worker(), worker(), worker()]);
  return median(readings.slice(-20));
}

const [early, late] = [await after(100), await after(900)];
printTable(
  ['Measure', 'After 100 tasks', 'After 1,000', 'Ratio', 'Target'],
  [
    [
      'Server’s resident memory',
      `${early.toFixed(0)} MB`,
      `${late.toFixed(0)} MB`,
      `${(late / early).toFixed(2)}x`,
      'at most 1.15x',
    ],
  ],
);
site.close();
await product.close();
