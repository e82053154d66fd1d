import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { InboxKind } from '../contract/events.ts';
import type { InboxItem } from '../contract/inbox.ts';
import type { Alert, Decision, Item } from '../inbox/inbox.ts';
import { oneLine } from '../platform/text.ts';
import { recordEnding } from './endings.ts';
import type { Parts } from './parts.ts';
import type { Queue } from './queue/queue.ts';
import { type Ending, maySee, scopesOf, type TaskRow } from './records/row.ts';
import { type Views } from './records/views.ts';
import { closeItem, wake } from './waiting.ts';

type Choice = Exclude<Decision, 'withdrawn'>;

const LINE_CHARACTERS = 200;

/** The choices that each kind of item takes, and what the agent is told of each. */
const REPLIES: Record<InboxKind, Partial<Record<Choice, string>>> = {
  question: {
    answered: 'The operator answered:',
    denied: 'The operator declined to answer. Do not guess at anything that changes a site.',
  },
  plan: {
    approved: 'The operator approved your plan. The browser is no longer read-only: carry it out.',
    answered: 'The operator sent your plan back. Revise it and submit it again. Their comments:',
    denied: 'The operator refused your plan.',
  },
  approval: {
    approved: 'The operator approved this request. Repeat the step that needed it.',
    denied: 'The operator denied this request, for the rest of the task. Go on without it, or finish.',
  },
  sign_in: {
    approved: 'A person has dealt with the page and handed it back. Look at it before you go on.',
    answered: 'A person handed the page back, and says:',
    denied: 'Nobody will sign in. Finish with what you can do without it.',
  },
  failure: { approved: '', denied: '' },
};

function lineOf(markdown: string): string {
  return oneLine(markdown.replace(/^(```|~~~).*$/gm, ''), LINE_CHARACTERS);
}

function presentAlert({ id, kind, subject, title, text, options, createdAt }: Alert): InboxItem {
  const about = { task: null, goal: title, storeId: null, storeName: null };
  return { id, kind, subject, ...about, summary: lineOf(text), text, options, createdAt };
}

/** The inbox as people use it. */
export class Decisions {
  constructor(
    private readonly parts: Parts,
    private readonly views: Views,
    private readonly queue: Queue,
  ) {}

  list(caller: Caller, taskId?: string): InboxItem[] {
    const { inbox, records } = this.parts;
    const items = taskId ? inbox.openFor(this.views.row(caller, taskId).id) : inbox.open(scopesOf(caller));
    const alerts = !taskId && caller.role === 'admin' ? inbox.alerts() : [];
    const ofTasks = items.flatMap((item) => {
      const row = records.get(item.taskId);
      return maySee(caller, row) ? this.present(item, row) : [];
    });
    return [...alerts.map(presentAlert), ...ofTasks];
  }

  async decide(caller: Caller, id: string, choice: Choice, text: string | null = null): Promise<InboxItem> {
    const { inbox, records, routines, alerts } = this.parts;
    const item = inbox.find(id);
    if (!item || !(item.taskId ? maySee(caller, records.get(item.taskId)) : caller.role === 'admin')) {
      throw new AppError('not_found', `There is no inbox item ${id}. \`shopmux inbox list\` shows the open ones.`);
    }
    if (item.decision) throw new AppError('conflict', `This was already ${item.decision}. Nothing was changed.`);
    if (!(choice in REPLIES[item.kind])) {
      throw new AppError('invalid', `This ${item.kind} can only be ${Object.keys(REPLIES[item.kind]).join(' or ')}.`);
    }
    if (item.taskId !== null) return this.decideForTask(caller, item, choice, text);
    records.atomically(() => {
      routines.decided(item.subject, choice === 'approved', caller.name);
      alerts.clear(item.subject, choice);
    });
    return presentAlert(item);
  }

  private async decideForTask(caller: Caller, item: Item, choice: Choice, text: string | null): Promise<InboxItem> {
    const { records, mail } = this.parts;
    const row = records.get(item.taskId);
    const { planOnly } = row.job;
    if (item.kind === 'plan' && planOnly && caller.role !== 'admin' && caller.id !== row.userId) {
      throw new AppError('forbidden', `This plan is for a schedule. Only ${row.startedBy} or an admin can decide it.`);
    }
    let ending: Ending | undefined;
    if (item.kind === 'plan' && choice === 'denied') {
      ending = { status: 'stopped', reason: 'plan_denied', detail: `${caller.name} refused the plan.` };
    } else if (item.kind === 'plan' && choice === 'approved' && planOnly)
      ending = { status: 'done', result: item.text };
    const ended = records.atomically(() => {
      const said = closeItem(this.parts, item, choice, caller, text) ?? REPLIES[item.kind][choice];
      if (item.kind === 'plan' && choice === 'approved') records.update(row.id, { plan: 'approved' });
      if (said && row.kind === 'agent')
        mail.post(row.id, 'system', `About "${lineOf(item.text)}": ${said} ${text ?? ''}`);
      if (ending) return recordEnding(this.parts, row.id, ending);
      wake(this.parts, row.id);
      return [];
    });
    await this.queue.release(ended);
    return this.present(item, row);
  }

  private present({ id, kind, subject, text, options, createdAt }: Item, row: TaskRow): InboxItem {
    const about = {
      task: row.id,
      goal: lineOf(row.goal),
      storeId: row.storeId,
      storeName: this.views.storeNameOf(row),
    };
    return { id, kind, subject, ...about, summary: lineOf(text), text, options, createdAt };
  }
}
