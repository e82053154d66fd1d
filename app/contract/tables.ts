import { z } from 'zod';
import { Id, operation } from './operation.ts';

export const Cell = z.union([z.string(), z.number(), z.boolean(), z.null()]);
export type Cell = z.infer<typeof Cell>;

export const tableOperations = {
  previewTable: operation({
    method: 'GET',
    path: '/tasks/:id/table',
    summary: 'The first rows of a spreadsheet in a task’s workspace',
    access: 'member',
    input: z.object({ id: Id, path: z.string().min(1).max(4000), sheet: z.string().max(200).optional() }),
    output: z.object({
      columns: z.array(z.string()),
      rows: z.array(z.record(z.string(), Cell)),
      rowCount: z.int(),
      sheets: z.array(z.string()),
    }),
  }),
};
