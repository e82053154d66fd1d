import type { Caller } from '../../contract/auth.ts';
import { AppError } from '../../contract/errors.ts';
import { requireActive, type TaskCreator } from '../../task-records/creator.ts';
import { attach, type Attachment } from '../../task-records/files.ts';
import type { Endings } from '../endings.ts';
import { say } from '../messages.ts';
import type { RunDeps } from '../run.ts';

const WITHDRAWN =
  'The operator wrote a message instead of replying. What you asked is withdrawn: neither answered nor approved. A change set that you proposed still waits.';

interface ReplyDeps extends Pick<RunDeps, 'home' | 'stores' | 'records' | 'waits' | 'approvals'> {
  creator: TaskCreator;
  endings: Endings;
}

/** What a person writes to a task's agent. */
export class Replies {
  constructor(private readonly deps: ReplyDeps) {}

  /** A message never counts as an answer or an approval: it withdraws what was asked, and redirects the agent. */
  async send(caller: Caller, reference: string, text: string, attachments: Attachment[]): Promise<void> {
    const { records, waits, approvals, creator, endings, home, stores } = this.deps;
    const { id, kind, storeId, endedAt, plan, job } = records.resolveUnerased(caller, reference);
    if (kind !== 'agent') throw new AppError('conflict', say.noAgentToTalkTo({ kind }));
    if (job.planOnly && plan === 'approved') throw new AppError('conflict', say.onlyPlanned());
    if (storeId && endedAt) requireActive(stores.resolve(caller, storeId));
    const files = await attach(home.workspace(id), attachments);
    records.atomically(() => {
      const hadEnded = records.get(id).endedAt;
      if (!hadEnded && approvals.withdraw(id, undefined, caller).length) waits.wake(id, WITHDRAWN);
      creator.addMessage(id, caller.name, text, files);
      if (hadEnded) endings.reopen(id);
      else waits.wake(id);
    });
  }

  continue(caller: Caller, id: string): Promise<void> {
    if (!this.deps.records.resolve(caller, id).endedAt) throw new AppError('conflict', say.notEnded());
    return this.send(caller, id, 'Continue.', []);
  }
}
