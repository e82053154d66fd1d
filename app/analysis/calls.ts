import pLimit from 'p-limit';
import { z } from 'zod';
import type { BidChange } from '../contract/changes.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import { shownWithin } from '../contract/text.ts';
import type { TaskOperation } from '../task-api/operation.ts';
import type { Jobs } from './child.ts';
import type { Combination } from './combine.ts';
import { say } from './messages.ts';
import { sellerOperations } from './operations.ts';
import { FileReader } from './reader.ts';

const AT_ONCE = 2;
const MAX_WAITING = 100;
const limit = pLimit(AT_ONCE);

/** Each job has a process to itself. */
export async function inChild<J extends keyof Jobs>(
  job: J,
  input: Parameters<Jobs[J]>[0],
  onProgress?: (text: string) => void,
): Promise<Awaited<ReturnType<Jobs[J]>>> {
  if (limit.pendingCount >= MAX_WAITING) throw new AppError('rate_limited', say.tooManyWaiting({ max: MAX_WAITING }));
  const reader = new FileReader<Jobs>(new URL('./child', import.meta.url));
  return limit(() => reader.read(job, input, onProgress).finally(() => reader.close()));
}

/** The child knows only its own messages, so those of tasks and batches are worded here. */
export function combineInChild(combination: Combination): ReturnType<Jobs['combine']> {
  return inChild('combine', shownWithin(combination, combination.reader) as Combination);
}

/** The input is checked in the child process, by the operation of that name. */
export function sellerCalls(host: {
  storeOf(id: string): Store | undefined;
  bidChangesOf(storeId: string): BidChange[];
  chromeSetting(): string;
  showProgress(taskId: string, text: string): void;
}): TaskOperation[] {
  return ['readTable', ...Object.keys(sellerOperations)].map((name) => ({
    call: name,
    input: z.looseObject({}),
    run: (input, { taskId, storeId, workspace }) =>
      inChild(
        'call',
        {
          name,
          input,
          workspace,
          thresholds: host.storeOf(storeId ?? '')?.thresholds ?? {},
          accounts: host.storeOf(storeId ?? '')?.accounts ?? [],
          bidChanges: name === 'auditAds' ? host.bidChangesOf(storeId ?? '') : [],
          chromeSetting: host.chromeSetting(),
        },
        (text) => host.showProgress(taskId, text),
      ),
  }));
}
