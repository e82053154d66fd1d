import type { Parts } from '../parts.ts';
import type { TaskRow } from '../records/row.ts';

export interface Program {
  code: string;
  title?: string;
  /** A routine's parameters. They reach Python as data, and are never part of the code. */
  values?: Record<string, unknown>;
}

/** The Python that the task runs, if no agent or client drives it. */
export function programOf({ vault, routines }: Parts, { kind, job }: TaskRow): Program | undefined {
  if (job.script) return { code: vault.open(Buffer.from(job.script, 'base64')) };
  if (kind !== 'routine' || !job.routine) return undefined;
  const { name, version, values } = job.routine;
  return { code: routines.versions.find(name, version)!.code, title: `${name}, version ${version}`, values };
}
