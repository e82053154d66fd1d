import type { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { PLATFORMS } from '../../marketplaces/marketplaces.ts';
import type { Platform } from '../../marketplaces/platform.ts';
import type { ResultIssue, UploadResult } from '../../marketplaces/uploads/formats.ts';
import { extentOf, filledOf, type Grid, type Raw, textOf } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { openGrids } from '../../marketplaces/files.ts';
import { remembering } from '../../tables/remembering.ts';
import type { Context } from '../context.ts';
import type { ReadProcessingReport } from '../inputs.ts';
import { say } from '../messages.ts';

type Column = keyof NonNullable<Platform['resultColumns']>;

const WARNING = /warn|avert|avvis|advert|aviso|waarschuw|varning|ostrzeż|uyarı|警告/i;

const keysOf = remembering((column) =>
  PLATFORMS.flatMap(({ resultColumns }) => resultColumns?.[column as Column]?.split('|').map(keyOf) ?? []),
);

function isColumn(column: Column, key: string): boolean {
  return keysOf(column).includes(key);
}

async function fromJson(json: string): Promise<UploadResult | undefined> {
  return (await Promise.all(PLATFORMS.flatMap((each) => each.uploads?.() ?? [])))
    .find((each) => each.readFeedResult !== undefined)
    ?.readFeedResult?.(json);
}

/** The summary's labels are translated, but its first two counts are always those processed and those successful. */
function countsIn(rows: Raw[][]): number[] {
  return rows.flatMap((row) => {
    const [label, count, ...rest] = filledOf(row).map(textOf);
    return label && !rest.length && /^\d{1,3}([., ]?\d{3})*$/.test(count ?? '') && row[0] === null
      ? [Number(count?.replace(/\D/g, ''))]
      : [];
  });
}

function fromGrid({ rows }: Grid): UploadResult | undefined {
  const isHeader = (row: Raw[]): boolean =>
    row.some((cell) => (['message', 'result'] as const).some((column) => isColumn(column, keyOf(textOf(cell)))));
  const at = rows.slice(0, 200).findIndex(isHeader);
  const [processed, accepted] = countsIn(rows.slice(0, at < 0 ? 30 : at));
  const names = (rows[at] ?? []).map((cell) => keyOf(textOf(cell)));
  const body = at < 0 ? [] : rows.slice(at + 1).filter(extentOf);
  const issues = body.flatMap((row, index): ResultIssue[] => {
    const cell = (column: Column): string | null =>
      row
        .filter((value, x) => value !== null && isColumn(column, names[x] ?? ''))
        .map(textOf)
        .join('; ') || null;
    const result = cell('result');
    const message = result === '成功' ? null : (cell('message') ?? cell('code') ?? result);
    // A row that was skipped for its parent's error is typed as a warning, though it did not apply.
    const isSkipped = /not processed|nicht verarbeitet|未处理/i.test(`${cell('code')} ${message}`);
    const severity = WARNING.test(cell('type') ?? '') && !isSkipped ? 'warning' : 'error';
    const record = cell('record') ?? String(index + 1);
    return message ? [{ record, sku: cell('sku'), code: cell('code'), severity, message }] : [];
  });
  if (processed !== undefined && accepted !== undefined)
    return { processed, accepted, rejected: processed - accepted, issues };
  if (at < 0) return undefined;
  const rejected = new Set(issues.filter(({ severity }) => severity === 'error').map(({ record }) => record)).size;
  // An error report has only the rows that failed. Other files hand back every row with its result.
  const listsAll = !names.includes('error message');
  return {
    processed: listsAll ? body.length : null,
    accepted: listsAll ? body.length - rejected : null,
    rejected,
    issues,
  };
}

export async function readProcessingReport(
  input: z.output<typeof ReadProcessingReport>,
  context: Context,
): Promise<object> {
  const bytes = await context.read(input.file);
  const isJson = bytes.toString('utf8', 0, 100).trim().startsWith('{');
  const delimiter = input.delimiter ?? (bytes.subarray(0, 300).includes('\t') ? 'tab' : undefined);
  const outcome = isJson
    ? await fromJson(bytes.toString().trim())
    : (await openGrids(bytes, { ...input, delimiter })).map(fromGrid).find(Boolean);
  if (!outcome) throw new AppError('invalid', say.notAResultFile());
  const { issues, ...counts } = outcome;
  const succeeded =
    counts.rejected === 0 && Boolean(counts.accepted) && issues.every(({ severity }) => severity !== 'error');
  return { succeeded, ...counts, issueCount: issues.length, issues };
}
