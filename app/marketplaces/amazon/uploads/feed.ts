import { z } from 'zod';
import { AppError, messageOf, textOf } from '../../../contract/errors.ts';
import type { Findings, UploadResult } from '../../uploads/formats.ts';
import { ofAmazon, say } from './messages.ts';

const Message = z.object({ messageId: z.int().min(1), sku: z.string().min(1) });
const Product = Message.extend({ productType: z.string().min(1) });
const Feed = z.object({
  header: z.object({ sellerId: z.string().min(1), version: z.string() }),
  messages: z
    .array(
      z.discriminatedUnion('operationType', [
        Message.extend({ operationType: z.literal('DELETE') }),
        Product.extend({ operationType: z.enum(['UPDATE', 'PARTIAL_UPDATE']), attributes: z.looseObject({}) }),
        Product.extend({ operationType: z.literal('PATCH'), patches: z.array(z.looseObject({})).min(1) }),
      ]),
    )
    .min(1),
});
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

/** Checks the outline of Amazon's JSON listings feed. */
export function checkFeed(text: string): Findings & { rowCount: number } {
  let json: { messages?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new AppError('invalid', say.feedNotJson({ cause: textOf(error) }));
  }
  const parsed = Feed.safeParse(json);
  const problems =
    parsed.error?.issues.map(({ path, message }) => ofAmazon.badFeedField({ path: path.join('.'), message })) ?? [];
  const ids = parsed.data?.messages.map(({ messageId }) => messageId) ?? [];
  if (new Set(ids).size < ids.length) problems.push(ofAmazon.repeatedMessage());
  return {
    rowCount: Array.isArray(json?.messages) ? json.messages.length : 0,
    problems,
    warnings: [ofAmazon.attributesUnchecked()],
  };
}

export function readFeedResult(text: string): UploadResult {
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
    throw new AppError('invalid', say.notAProcessingReport({ cause: messageOf(error).slice(0, 300) }));
  }
}
