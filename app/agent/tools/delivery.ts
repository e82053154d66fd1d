import { z } from 'zod';

export const Delivery = z.object({
  outcome: z
    .enum(['done', 'partial', 'failed'])
    .describe('`done` only if all that was asked is done and you checked it'),
  result: z.string().max(200_000).describe('The answer itself, in Markdown; or what is missing, and why'),
  data: z.unknown().optional(),
  evidence: z
    .array(z.string())
    .max(50)
    .optional()
    .describe('The files that the result rests on, unchanged: attached, or downloaded in this run'),
  period: z.object({ from: z.iso.date(), to: z.iso.date() }).optional().describe('The days that the result is about'),
  covered: z
    .array(z.string())
    .max(50_000)
    .optional()
    .describe('Where a skill asks for it: the id of each item dealt with'),
});
export type Delivery = z.infer<typeof Delivery>;
