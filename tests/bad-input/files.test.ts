import { readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import fc from 'fast-check';
import { gzipSync, unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { AppError } from '../../app/contract/errors.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { pagesIn, doneRulesIn, faultIn, siteRulesIn } from '../../app/skills/formats.ts';
import { LIVE_TREE, parseManifest } from '../../app/skills/trees.ts';
import { readTable } from '../../app/marketplaces/files.ts';
import type { TableOptions } from '../../app/tables/table.ts';
import { writeWorkbook } from '../../app/tables/write.ts';
import { runs } from './runs.ts';

const WORDS = [
  '"',
  ',',
  '\t',
  '\r',
  '\n',
  '\0',
  '<',
  '>',
  '&',
  '[',
  '{',
  ':',
  '*a',
  '---',
  '\uFEFF',
  '9999999999',
  '-',
];

/** The bytes, with a few stretches cut out or written over. */
function damaged(whole: Uint8Array): fc.Arbitrary<Buffer> {
  const patch = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.constantFrom(...WORDS).map((word) => Buffer.from(word)),
  );
  const edit = fc.tuple(fc.noBias(fc.nat(whole.length)), fc.option(fc.nat(20), { freq: 2 }), patch);
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce(
        (bytes, [at, cut, put]) =>
          Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + (cut ?? put.length))]),
        Buffer.from(whole),
      ),
    );
}

describe('manifests', () => {
  it('list only paths inside their tree, or are refused', () => {
    const part = fc.constantFrom('..', '.', '', 'a', '.GIT', '店', '\\', '\r', '\0', ' ', 'C:', 'x'.repeat(300));
    const line = fc.array(fc.oneof(part, fc.constant('a'), fc.string()), { maxLength: 4 }).map((all) => all.join('/'));
    const property = fc.property(fc.array(line, { maxLength: 3 }), (lines) => {
      try {
        for (const path of parseManifest('tree', lines.join('\n'))) {
          expect(relative('/tree', resolve('/tree', path))).toBe(path);
          expect(path.split('/')).not.toContain('..');
        }
      } catch (error) {
        if (!(error instanceof AppError)) throw error;
      }
    });
    fc.assert(property, runs(1000));
  });

  it('of a skill are either reported as faulty or can be used', () => {
    const tree = join(productRoot, LIVE_TREE);
    const samples = parseManifest(LIVE_TREE, readFileSync(join(tree, 'MANIFEST.txt'), 'utf8'))
      .filter((path) => /(SKILL\.md|\.json)$/.test(path))
      .map((path) => {
        const content = readFileSync(join(tree, path)).subarray(0, path.endsWith('.md') ? 500 : undefined);
        return fc.tuple(fc.constant(`skills/${path}`), damaged(content));
      });
    const property = fc.property(fc.oneof(...samples), ([path, content]) => {
      const fault = faultIn(path, content);
      if (fault === undefined) for (const use of [pagesIn, siteRulesIn, doneRulesIn]) use(new Map([[path, content]]));
      else expect(String(fault)).toMatch(/\w/);
    });
    fc.assert(property, runs(500));
  });

  it('of a skill are refused when they nest deeply or expand without end', () => {
    const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n');
    const deep = '['.repeat(20_000);
    for (const header of [`a0: &a0 x\n${laughs}\ndescription: x`, `description: ${deep}`]) {
      expect(faultIn('skills/a/SKILL.md', Buffer.from(`---\n${header}\n---\n`))).toBeTruthy();
    }
    expect(faultIn('skills/a/done.json', Buffer.from(deep + deep.replaceAll('[', ']')))).toBeTruthy();
  });
});

describe('the table reader', async () => {
  const cell = fc.oneof(
    fc.constantFrom('', 'SKU', 'Total', '__proto__', 'constructor', '1,300', '(2.50)', '€ 1.234,5', '12%', '1e999'),
    fc.constantFrom('31/02/2026', '2026-01-02', '0000-00-00', '2026年1月2日', 'Jan 2, 2026 25:61:00 PM PST', ...WORDS),
    fc.string({ unit: 'grapheme' }),
  );
  const texts = fc
    .tuple(fc.array(fc.array(cell, { maxLength: 5 })), fc.constantFrom(',', ';', '\t'), fc.boolean())
    .map(([rows, mark, wide]) => Buffer.from(rows.map((row) => row.join(mark)).join('\n'), wide ? 'utf16le' : 'utf8'));
  const options = fc.record<TableOptions>(
    {
      sheet: fc.constantFrom('Orders', 'none'),
      table: fc.integer({ min: 1, max: 3 }),
      encoding: fc.constantFrom('utf-16le', 'cp932', 'hex', 'constructor', '__proto__', ''),
      headerRow: fc.constantFrom(0, 1, 2, 2 ** 40),
      decimal: fc.constantFrom('point', 'comma'),
      dates: fc.constantFrom('dmy', 'mdy'),
    },
    { requiredKeys: [] },
  );
  const rows = [['SKU', 'Date', 'Price'], ...[1, 2, 3].map((n) => [`A-${n}`, `2026-01-0${n}`, n + 0.5])];
  const workbook = await writeWorkbook([{ name: 'Orders', rows }]);
  const parts = unzipSync(workbook);
  const workbooks = Object.entries(parts).map(([name, part]) =>
    damaged(part).map((content) => zipSync({ ...parts, [name]: content }, { level: 0 })),
  );

  it.each([
    ['text', fc.oneof(texts, fc.uint8Array()), 500],
    ['damaged archives', fc.oneof(damaged(workbook), damaged(gzipSync(Buffer.from(rows.join('\n'))))), 100],
    ['damaged workbooks', fc.oneof(...workbooks), 150],
  ])('reads %s as a whole table, or says what is wrong', { timeout: 900_000 }, async (_, files, count) => {
    const property = fc.asyncProperty(files, fc.oneof(fc.constant({}), options), async (bytes, given) => {
      const table = await readTable(Buffer.from(bytes), given).catch((error: unknown) => {
        if (!(error instanceof AppError)) throw error;
      });
      for (const row of table?.rows ?? []) {
        expect(Object.keys(row).sort()).toEqual(table?.columns.toSorted());
        expect(JSON.parse(JSON.stringify(Object.values(row)))).toEqual(
          Object.values(row).map((each) => (each === 0 ? 0 : each)),
        );
      }
    });
    await fc.assert(property, runs(count));
  });
});
