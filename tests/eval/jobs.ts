import { CHANGING_JOBS } from './changing-jobs.ts';
import type { Job } from './job.ts';
import { READING_JOBS } from './reading-jobs.ts';

export const JOBS: Job[] = [...READING_JOBS, ...CHANGING_JOBS];

export function jobNamed(name: string): Job {
  const job = JOBS.find((each) => each.name === name);
  if (!job) throw new Error(`There is no job "${name}". There are: ${JOBS.map((each) => each.name).join(', ')}.`);
  return job;
}
