import type { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { PLATFORMS } from '../../marketplaces/marketplaces.ts';
import type { ResultColumn, ResultLayout } from '../../marketplaces/platform.ts';
import type { ResultIssue, UploadResult } from '../../marketplaces/uploads/formats.ts';
import { extentOf, type Grid, type Raw, textOf } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { openGrids } from '../../marketplaces/files.ts';
import { remembering } from '../../tables/remembering.ts';
import type { Context } from '../context.ts';
import type { ReadProcessingReport } from '../inputs.ts';
import { say } from '../messages.ts';

const LAYOUTS = PLATFORMS.flatMap(({ results }) => results ?? []);
const keysIn = remembering((list) => (list ? list.split('|').map(keyOf) : []));
const keysOf = (row: Raw[]): string[] => row.map((cell) => keyOf(textOf(cell)));

function isColumn(column: ResultColumn, key: string, layouts = LAYOUTS): boolean {
  return layouts.some(({ columns }) => keysIn(columns[column] ?? '').includes(key));
}

/** The layout whose header the row is. Of several, the one that knows most of its columns. */
function layoutOf(row: Raw[]): ResultLayout | undefined {
  const keys = keysOf(row);
  const known = ({ columns }: ResultLayout): number =>
    keysIn(Object.values(columns).join('|')).filter((key) => keys.includes(key)).length;
  const fitting = LAYOUTS.filter((layout) =>
    keys.some((key) => isColumn('message', key, [layout]) || isColumn('result', key, [layout])),
  );
  return fitting.sort((a, b) => known(b) - known(a))[0];
}

/** If no platform reads it, the error is the first one's. */
async function fromJson(json: string): Promise<UploadResult | undefined> {
  const all = await Promise.all(PLATFORMS.flatMap((each) => each.uploads?.() ?? []));
  const readings = all.flatMap((each) => each.readFeedResult ?? []).map(async (read) => read(json));
  return Promise.any(readings).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
}

function fromGrid({ rows }: Grid): UploadResult | undefined {
  const at = rows.slice(0, 200).findIndex(layoutOf);
  const layout = layoutOf(rows[at] ?? []);
  const summary = layout
    ? layout.summaryIn?.(rows.slice(0, at))
    : LAYOUTS.map((each) => each.summaryIn?.(rows.slice(0, 30))).find(Boolean);
  const names = keysOf(rows[at] ?? []);
  const body = layout ? rows.slice(at + 1).filter(extentOf) : [];
  const issues = body.flatMap((row, index): ResultIssue[] => {
    const cell = (column: ResultColumn): string | null =>
      row
        .filter((value, x) => value !== null && isColumn(column, names[x] ?? ''))
        .map(textOf)
        .join('; ') || null;
    const result = cell('result');
    const message = result === layout?.success ? null : (cell('message') ?? cell('code') ?? result);
    const severity = layout?.isWarning?.(cell('type') ?? '', `${cell('code')} ${message}`) ? 'warning' : 'error';
    const record = cell('record') ?? String(index + 1);
    return message ? [{ record, sku: cell('sku'), code: cell('code'), severity, message }] : [];
  });
  if (summary) return { ...summary, rejected: summary.processed - summary.accepted, issues };
  if (!layout) return undefined;
  const rejected = new Set(issues.filter(({ severity }) => severity === 'error').map(({ record }) => record)).size;
  if (layout.listsOnlyFailures) return { processed: null, accepted: null, rejected, issues };
  return { processed: body.length, accepted: body.length - rejected, rejected, issues };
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
