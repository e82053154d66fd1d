import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { previewInWorkspace } from '../../app/analysis/calls.ts';
import { readTable } from '../../app/tables/read.ts';
import { writeWorkbook } from '../../app/tables/write.ts';

const SIZES = [50_000, 150_000, 500_000];
const NAMES = ['order-id', 'purchase-date', 'sku', 'product-name', 'item-status', 'quantity', 'item-price', 'item-tax'];

function cellsOf(at: number): string[] {
  const day = new Date(Date.UTC(2026, 0, 1) + at * 30_000).toISOString().slice(0, 19);
  const price = `${1 + (at % 9)},${String(at % 1000).padStart(3, '0')}.${10 + (at % 90)}`;
  return [
    `25492768191${String(at).padStart(8, '0')}`,
    `${day}+00:00`,
    `00${at % 5000}`,
    `Pan 12" size ${at % 700}`,
    'Shipped',
    String(1 + (at % 4)),
    `$${price}`,
    `${at % 50}.25`,
  ];
}

function csvOf(rows: number): string {
  const line = (cells: string[]): string =>
    cells.map((cell) => (/[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(',');
  return ['All orders', line(NAMES), ...Array.from({ length: rows }, (_, at) => line(cellsOf(at)))].join('\r\n');
}

/** With inline strings, as Amazon writes its workbooks. */
async function xlsxOf(rows: number): Promise<Uint8Array> {
  const parts = unzipSync(await writeWorkbook([{ name: 'Orders', rows: [NAMES] }]));
  const cell = (text: string, place: string): string =>
    /^[1-9][\d.]{0,5}$/.test(text)
      ? `<c r="${place}"><v>${text}</v></c>`
      : `<c r="${place}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const body = Array.from(
    { length: rows },
    (_, at) =>
      `<row r="${at + 2}">${cellsOf(at)
        .map((text, x) => cell(text, `${'ABCDEFGH'[x]}${at + 2}`))
        .join('')}</row>`,
  ).join('');
  const sheet = 'xl/worksheets/sheet1.xml';
  return zipSync(
    {
      ...parts,
      [sheet]: strToU8(
        Buffer.from(parts[sheet] ?? [])
          .toString()
          .replace('</sheetData>', () => `${body}</sheetData>`),
      ),
    },
    { level: 1 },
  );
}

/** Runs in a fresh process, so that its peak memory is this file's alone. */
async function measure(path: string): Promise<void> {
  await readTable(Buffer.from(csvOf(10)));
  const [before, start] = [process.memoryUsage.rss(), process.cpuUsage()];
  const { rows } = await readTable(readFileSync(path));
  const { user, system } = process.cpuUsage(start);
  console.log(
    JSON.stringify({
      rows: rows.length,
      seconds: (user + system) / 1e6,
      megabytes: (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20,
    }),
  );
}

async function main(folder: string): Promise<void> {
  console.log(
    '| File | Rows | File MB | CPU seconds | Peak MB | Time per row, against 50,000 | Memory per row, against 50,000 |',
  );
  console.log('|---|--:|--:|--:|--:|--:|--:|');
  for (const [format, write] of [
    ['csv', csvOf],
    ['xlsx', xlsxOf],
  ] as const) {
    let base: { seconds: number; megabytes: number; rows: number } | undefined;
    for (const size of SIZES) {
      const path = join(folder, `orders.${format}`);
      writeFileSync(path, await write(size));
      const run = JSON.parse(
        String(execFileSync(process.execPath, [...process.execArgv, process.argv[1] ?? '', path])),
      );
      if (run.rows !== size) throw new Error(`Read ${run.rows} of ${size} rows.`);
      base ??= run;
      const perRow = (key: 'seconds' | 'megabytes'): string =>
        `${((run[key] / size) * ((base?.rows ?? 0) / (base?.[key] ?? 0))).toFixed(2)}x`;
      const cells = [
        format,
        size.toLocaleString('en'),
        (statSync(path).size / 2 ** 20).toFixed(0),
        run.seconds.toFixed(1),
        run.megabytes.toFixed(0),
        perRow('seconds'),
        perRow('megabytes'),
      ];
      console.log(`| ${cells.join(' | ')} |`);
    }
  }
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const start = performance.now();
  await previewInWorkspace(folder, 'orders.csv', {});
  const seconds = (performance.now() - start) / 1000;
  console.log(
    `\nPreviewing the largest CSV took ${seconds.toFixed(1)} s, in which the caller's event loop was held for at most ${(delay.max / 1e6).toFixed(0)} ms.`,
  );
}

if (process.argv[2]) await measure(process.argv[2]);
else {
  const folder = mkdtempSync(join(tmpdir(), 'shopmux-bench-'));
  await main(folder).finally(() => rmSync(folder, { recursive: true }));
}
