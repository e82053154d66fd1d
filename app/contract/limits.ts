import { z } from 'zod';

/** A limit that is left out comes from the store, and then from the settings. */
export const Limits = z.object({
  steps: z.int().min(1).max(10_000).optional(),
  minutes: z.number().positive().max(1440).optional(),
  spendUsd: z.number().positive().optional(),
});
export type Limits = z.infer<typeof Limits>;
