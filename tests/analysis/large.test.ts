import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Fingerprint, FingerprintLog } from '../../app/analysis/fingerprints.ts';
import { exact, sum, Sums } from '../../app/marketplaces/money.ts';
import { RankedList } from '../../app/platform/spill.ts';
import { readTable } from '../../app/marketplaces/files.ts';
import { Desk } from '../support/seller-files.ts';

const HEADER = 'amazon-order-id,purchase-date,last-updated-date,item-status,sku,quantity,currency,item-price';

function line(order: number, sku = 'A', price = '10.00', status = 'Shipped', updated = 1): string {
  return `111-${order},2026-01-0${1 + (order % 9)}T10:00:00Z,2026-02-0${updated}T10:00:00Z,${status},${sku},1,USD,${price}`;
}

async function summed(...lines: string[]) {
  const { totals, warnings } = await new Desk({ 'o.csv': lines.join('\n') }).run('summarizeSales', {
    file: 'o.csv',
    formats: [],
  });
  return { ...totals[0], currencies: totals.length, warnings: warnings.join(' ') };
}

describe('exports that were joined', () => {
  it.for([[[HEADER]], [[]]])('count their overlap once, with %j between them', async ([between]) => {
    const result = await summed(HEADER, line(1), line(2), line(3), ...between!, line(2), line(3), line(4));
    expect(result).toMatchObject({ sales: '40.00', units: 4, orders: 4 });
    expect(result.warnings).toContain('2 rows repeat others');
  });

  it('count an order as the newer export has it, whichever comes first', async () => {
    const older = [line(1), line(2), line(3, 'A', '', 'Pending')];
    const newer = [line(2, 'A', '', 'Cancelled', 2), line(3, 'A', '7.00', 'Shipped', 2), line(4)];
    for (const lines of [
      [...older, ...newer],
      [...newer, ...older],
    ])
      expect(await summed(HEADER, ...lines)).toMatchObject({ sales: '27.00', units: 3, orders: 3 });
  });

  it('are refused where it is not known whether an order was paid or cancelled last', async () => {
    await expect(summed(HEADER, line(1), line(2), line(1, 'A', '10.00', 'Cancelled'))).rejects.toThrow('Rows 2 and 4');
  });

  it('keep a line that an order has twice, and lines of an order that sorting has parted', async () => {
    const twice = [line(1), line(1), line(2)];
    expect(await summed(HEADER, ...twice)).toMatchObject({
      sales: '30.00',
      warnings: expect.stringContaining('Row 3'),
    });
    expect(await summed(HEADER, ...twice, ...twice, ...twice)).toMatchObject({ sales: '30.00', orders: 2 });
    expect(await summed(HEADER, line(1), line(2), line(1, 'B'), line(1, 'A', '5.00'))).toMatchObject({
      sales: '35.00',
      orders: 2,
      warnings: '',
    });
  });

  it('are refused when sorting has put the copies inside their orders', async () => {
    const orders = (count: number, isDoubled: (order: number) => boolean) =>
      Array.from({ length: count }, (_, order) => Array(isDoubled(order) ? 2 : 1).fill(line(order))).flat();
    const byTime = orders(200, (order) => order >= 90 && order < 100);
    await expect(summed(HEADER, ...byTime)).rejects.toThrow('10 orders list a line twice, the first in row 93');
    await expect(summed(HEADER, ...orders(40, (order) => order % 3 === 0))).rejects.toThrow('joined and then sorted');
    expect(await summed(HEADER, ...orders(200, (order) => order % 25 === 0))).toMatchObject({ sales: '2080.00' });
    const once = orders(600, (order) => order === 7);
    for (const lines of [
      [HEADER, ...once],
      [...once, HEADER],
    ])
      await expect(summed(HEADER, ...lines)).rejects.toThrow('joined and then sorted');
    expect(await summed(HEADER, ...orders(5, () => false), HEADER)).toMatchObject({ sales: '50.00' });
  });

  it('with no order numbers lose only what repeats across a header', async () => {
    const [header, one, two] = ['date,sku,revenue', '2026-01-01,A,$5.00', '2026-01-02,A,$7.00'];
    expect((await summed(header, one, two, header, two)).sales).toBe('12.00');
    expect(await summed(header, one, two, one)).toMatchObject({
      sales: '17.00',
      warnings: expect.stringContaining('Row 4'),
    });
  });

  it('do not double the demand of a restock plan', async () => {
    const sales = [HEADER, line(1), line(2), line(1), line(2)].join('\n');
    const desk = new Desk({ 'stock.csv': 'sku,available\nA,0', 'o.csv': sales });
    const { orders } = await desk.run('planRestock', { file: 'stock.csv', sales: 'o.csv', days: 2, formats: [] });
    expect(orders[0].dailySales).toBe('1.00');
  });
});

describe('a file of many batches', () => {
  it('gives exact sums, and counts an order once however far apart its lines are', async () => {
    const lines = ['A', 'B'].flatMap((sku) => Array.from({ length: 3000 }, (_, order) => line(order, sku, '0.10')));
    expect(await summed(HEADER, ...lines, ...lines.slice(1000, 2500))).toMatchObject({
      sales: '600.00',
      orders: 3000,
      dayCount: 9,
      topProducts: [{ sales: '300.00', orders: 3000 }, { sales: '300.00' }],
    });
  });

  it('gives early rows the currency that only late rows name', async () => {
    const early = Array.from({ length: 1000 }, (_, order) => line(order).replace('USD', ''));
    expect(await summed(HEADER, ...early, line(1000))).toMatchObject({
      currency: 'USD',
      sales: '10010.00',
      currencies: 1,
    });
  });

  it('gives an audit a short answer, and all its proposals in files, the costliest first', async () => {
    const rows = Array.from({ length: 1500 }, (_, n) => `A,k${n},20,${1 + ((n * 7) % 1500)},0`);
    const desk = new Desk({ 'ads.csv': ['Campaign,Targeting,Clicks,Spend,Sales', ...rows].join('\n') });
    const audit = await desk.run('auditAds', { file: 'ads.csv', marketplace: 'US', formats: ['xlsx'] });
    expect([audit.proposalCount, audit.proposals.length, audit.longLists.proposals.count]).toEqual([1500, 20, 1500]);
    const all = JSON.parse(String(desk.read(audit.longLists.proposals.file)));
    expect(all.map(({ spend }: any) => Number(spend))).toEqual(rows.map((_, n) => 1500 - n));
    expect((await readTable(desk.read(audit.files[0]), { sheet: 'Proposals' })).rows).toHaveLength(1500);
  });
});

it('sums any cells as decimal arithmetic does', () => {
  const cell = fc
    .tuple(fc.integer({ min: -1e14, max: 1e14 }), fc.nat(7))
    .map(([digits, places]) => Number(`${digits}e-${places}`));
  const property = fc.property(fc.array(cell, { maxLength: 200, size: 'max' }), (cells) => {
    const sums = new Sums();
    for (const each of cells) sums.add(20, each);
    expect(sums.total(20).toFixed()).toBe(sum(cells, exact).toFixed());
  });
  fc.assert(property, { seed: 7 });
});

it('counts and sorts past what it keeps in memory', () => {
  const [log, fingerprint] = [new FingerprintLog(), new Fingerprint()];
  for (let n = 0; n < 600_000; n++) log.add(fingerprint.reset().add(`111-${n % 250_001}`), n < 100 ? 1 : 0);
  expect(log.distinctCounts()).toEqual([250_001, 100]);
  const ranked = new RankedList<[number, number]>(([rank]) => rank);
  const items = Array.from({ length: 35_000 }, (_, n): [number, number] => [(n * 7919) % 1000, n]);
  for (const item of items) ranked.push(item);
  expect([...ranked].join()).toBe(items.sort((a, b) => b[0] - a[0]).join());
});
