import type { Parts } from './parts.ts';
import type { TaskRow } from './row.ts';

export interface Program {
  code: string;
}

/** The Python that the task runs, if no agent or client drives it. */
export function programOf({ vault }: Parts, { kind, job }: TaskRow): Program | undefined {
  return kind === 'script' ? { code: vault.open(Buffer.from(job.script ?? '', 'base64')) } : undefined;
}
