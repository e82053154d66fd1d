// Apart from their schemas, so that a command can list them without loading zod.

/** From the least to the most that a task may do unasked. */
export const AUTONOMY_LEVELS = ['read-only', 'cautious', 'standard', 'trusted'] as const;

export const TASK_STATUSES = ['queued', 'running', 'waiting', 'done', 'partial', 'failed', 'stopped'] as const;
