import { randomUUID } from 'node:crypto';
import type { Person } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import { shown, type Text } from '../contract/text.ts';
import { removeFolder } from '../platform/files.ts';
import type { Home } from '../storage/home.ts';
import type { Budget } from './budget.ts';
import { attach, type Attachment, keepOriginals } from './files.ts';
import { say } from './messages.ts';
import type { NewTaskRow, TaskRecords } from './records.ts';
import { type AttachedFile, EMPTY_JOB, type Job } from './row.ts';
import type { TaskWaits } from './waits.ts';

export interface TaskLaunch extends Pick<NewTaskRow, 'kind' | 'goal'> {
  by: Person;
  store: Store | undefined;
  marketplace?: string | null;
  /** `job.script` is plain text here, and is sealed when stored. */
  job?: Partial<Omit<Job, 'attachments'>>;
  attachments?: Attachment[];
  parent?: string;
  batch?: string;
}

export function requireActive(store: Store | undefined): void {
  if (store?.paused) throw new AppError('conflict', say.paused({ name: store.name, slug: store.slug }));
}

/** Stores new tasks, and what people say to them. The queue finds them there. */
export class TaskCreator {
  constructor(
    private readonly home: Home,
    private readonly records: TaskRecords,
    private readonly waits: TaskWaits,
    private readonly budget: Budget,
  ) {}

  /** Gives the task's id. `then` runs in the same transaction; if it asks a person, the task waits. */
  async create(launch: TaskLaunch, then?: (id: string) => void): Promise<string> {
    const { home, records, waits } = this;
    const { kind, by, store, goal, marketplace = null, attachments = [], parent = null, batch = null } = launch;
    const id = randomUUID();
    const job = { ...EMPTY_JOB, ...launch.job, attachments: attachments.map(({ id, name }) => ({ id, name })) };
    const place = { storeId: store?.id ?? null, storeSlug: store?.slug ?? null };
    // An approved change set waits in the queue for its store.
    if (!job.applies) requireActive(store);
    if (kind === 'agent') this.budget.upstreamFor({ ...place, job });
    try {
      const files = await attach(home.workspace(id), attachments);
      await keepOriginals(home, id, attachments);
      records.atomically(() => {
        const inherited = parent ? records.get(parent).plan : 'none';
        const plan = job.planFirst ? 'wanted' : job.approvedPlan ? 'approved' : inherited;
        const origin = { parent, batch, userId: by.id, startedBy: by.name };
        records.insert({ id, kind, ...place, ...origin, plan, marketplace, goal, job });
        this.addMessage(id, by.name, goal, files);
        if (job.approvedPlan)
          waits.messages.post(id, 'system', `The operator approved this plan. Keep to it.\n${job.approvedPlan}`);
        if (job.distils) waits.messages.post(id, 'system', job.distils.brief);
        // A client takes no slot, so nothing would ever take it from the queue.
        records.setStatus(id, kind === 'client' ? 'running' : 'queued');
        then?.(id);
        if (kind !== 'client') waits.waitOrQueue(id);
      });
      return id;
    } catch (error) {
      await removeFolder(home.task(id));
      throw error;
    }
  }

  /** A person's words, with their files: into the conversation and, for an agent, into its messages. */
  addMessage(taskId: string, by: string, text: Text, files: AttachedFile[]): void {
    const attachments = files.map(({ path }) => path);
    for (const file of files) this.records.addAttachment(taskId, file);
    this.records.addEvent(taskId, { type: 'message', by, text, attachments });
    if (this.records.get(taskId).kind !== 'agent') return;
    const attached = files.length ? `\n\nAttached: ${JSON.stringify(attachments)}` : '';
    this.waits.messages.post(taskId, 'person', shown(text) + attached);
  }
}
