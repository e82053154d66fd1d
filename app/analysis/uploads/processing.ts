import { z } from 'zod';
import { AppError, messageOf } from '../../contract/errors.ts';
import { extentOf, filledOf, type Grid, type Raw, textOf } from '../../tables/grid.ts';
import { keyOf } from '../../tables/headers.ts';
import { openGrids } from '../../tables/open.ts';
import type { Context } from '../context.ts';
import type { ReadProcessingReport } from '../inputs.ts';

interface Issue {
  record: string | null;
  sku: string | null;
  code: string | null;
  severity: 'error' | 'warning';
  message: string;
}

/** A count is null where the file lists only what failed. */
interface Outcome {
  processed: number | null;
  accepted: number | null;
  rejected: number;
  issues: Issue[];
}

const FeedReport = z.object({
  summary: z.object({ messagesProcessed: z.int(), messagesAccepted: z.int(), messagesInvalid: z.int() }),
  issues: z
    .array(
      z.object({
        messageId: z.int().optional(),
        sku: z.string().optional(),
        code: z.string().optional(),
        severity: z.string(),
        message: z.string(),
      }),
    )
    .default([]),
});
const HEADERS = {
  record: /^original record( number| #)?$/,
  sku: /^((seller|partner|item) )?sku$|^(商家编码|商品id|宝贝id)$/,
  code: /^error code$/,
  type: /^(error type|category of error)$/,
  message: /^(error message|(partner|content|creation) error|失败原因|原因)$/,
  result: /^(导入|处理|执行)?结果$/,
};

function fromJson(text: string): Outcome {
  try {
    const { summary, issues } = FeedReport.parse(JSON.parse(text));
    return {
      processed: summary.messagesProcessed,
      accepted: summary.messagesAccepted,
      rejected: summary.messagesInvalid,
      issues: issues.map(({ messageId, sku = null, code = null, severity, message }) => ({
        record: messageId?.toString() ?? null,
        sku,
        code,
        severity: severity === 'ERROR' ? 'error' : 'warning',
        message,
      })),
    };
  } catch (error) {
    throw new AppError('invalid', `The JSON is not a feed's processing report: ${messageOf(error).slice(0, 300)}`);
  }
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

function fromGrid({ rows }: Grid): Outcome | undefined {
  const isHeader = (row: Raw[]): boolean =>
    row.some((cell) => [HEADERS.message, HEADERS.result].some((name) => name.test(keyOf(textOf(cell)))));
  const at = rows.slice(0, 200).findIndex(isHeader);
  const [processed, accepted] = countsIn(rows.slice(0, at < 0 ? 30 : at));
  const names = (rows[at] ?? []).map((cell) => keyOf(textOf(cell)));
  const body = at < 0 ? [] : rows.slice(at + 1).filter(extentOf);
  const issues = body.flatMap((row, index): Issue[] => {
    const cell = (name: RegExp): string | null =>
      row
        .filter((value, x) => value !== null && name.test(names[x] ?? ''))
        .map(textOf)
        .join('; ') || null;
    const result = cell(HEADERS.result);
    const message = result === '成功' ? null : (cell(HEADERS.message) ?? cell(HEADERS.code) ?? result);
    const severity = /warn|avert|警告/i.test(cell(HEADERS.type) ?? '') ? 'warning' : 'error';
    return message
      ? [
          {
            record: cell(HEADERS.record) ?? String(index + 1),
            sku: cell(HEADERS.sku),
            code: cell(HEADERS.code),
            severity,
            message,
          },
        ]
      : [];
  });
  if (processed !== undefined && accepted !== undefined)
    return { processed, accepted, rejected: processed - accepted, issues };
  if (at < 0) return undefined;
  const rejected = new Set(issues.filter(({ severity }) => severity === 'error').map(({ record }) => record)).size;
  // Noon and Qianniu hand back every row with its result; Amazon's error report has only the rows that failed.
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
    ? fromJson(bytes.toString().trim())
    : (await openGrids(bytes, { ...input, delimiter })).map(fromGrid).find(Boolean);
  if (!outcome)
    throw new AppError(
      'invalid',
      'The file has neither a processing summary nor a column of errors, so it does not say what was accepted.',
    );
  const { issues, ...counts } = outcome;
  const succeeded =
    counts.rejected === 0 && Boolean(counts.accepted) && issues.every(({ severity }) => severity !== 'error');
  return { succeeded, ...counts, issueCount: issues.length, issues };
}
