import { z } from 'zod';
import { AppError, messageOf } from '../../contract/errors.ts';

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

/** Checks the outline of Amazon's JSON listings feed. */
export function checkFeed(text: string): { rowCount: number; problems: string[]; warnings: string[] } {
  let json: { messages?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new AppError('invalid', `The feed is not valid JSON: ${messageOf(error)}`);
  }
  const parsed = Feed.safeParse(json);
  const problems = parsed.error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`) ?? [];
  const ids = parsed.data?.messages.map(({ messageId }) => messageId) ?? [];
  if (new Set(ids).size < ids.length) problems.push('Two messages have one messageId.');
  return {
    rowCount: Array.isArray(json?.messages) ? json.messages.length : 0,
    problems,
    warnings: ['Attributes were not checked: their rules depend on the product type.'],
  };
}
