import type { Delivery, ToolHost } from '../../agent/tool.ts';
import type { Outbound } from '../../changes/outbound.ts';
import { ConnectorCalls } from '../../connectors/calls.ts';
import type { Connectors } from '../../connectors/connectors.ts';
import { AppError } from '../../contract/errors.ts';
import type { Store } from '../../contract/stores.ts';
import { marketplaceOf } from '../../marketplaces/marketplaces.ts';
import { log } from '../../platform/log.ts';
import type { Stores } from '../../stores/stores.ts';
import type { TaskApi } from '../../task-api/task-api.ts';
import type { TaskCreator, TaskLaunch } from '../../task-records/creator.ts';
import { redactStrings } from '../../task-records/records.ts';
import type { TaskRow } from '../../task-records/row.ts';
import type { RoutineAuthoring } from '../authoring.ts';
import { say } from '../messages.ts';
import type { Run } from '../run.ts';

const SUBTASK_MINUTES = 15;

interface ToolDeps {
  stores: Stores;
  skills: ToolHost['skills'];
  creator: TaskCreator;
  authoring: RoutineAuthoring;
  api: TaskApi;
  connectors: Connectors;
  outbound: Outbound;
}

/** Makes, for each run, what the agent's tools do to its task. */
export class ToolHosts {
  constructor(private readonly deps: ToolDeps) {}

  of(run: Run, deliver: (delivery: Delivery) => void): ToolHost {
    const { records, approvals, id: taskId, row, store, workspace, signal } = run;
    const { stores, skills, api } = this.deps;
    const redact = records.redactorOf(row);
    const author = `task ${taskId.slice(0, 8)}`;
    return {
      skills,
      operations: api.toolsFor({ taskId, storeId: store?.id ?? null, workspace }),
      connectors: store && new ConnectorCalls(this.deps, { taskId, storeId: store.id, signal }),
      author,
      store,
      reachable: row.job.stores.flatMap((storeId) => stores.find(storeId) ?? []),
      planning: row.plan === 'wanted',
      resultSchema: row.job.resultSchema,
      redact: (value) => redactStrings(value, redact),
      deliver,
      checkpoint: (text) => records.addEvent(taskId, { type: 'checkpoint', text }),
      ask(request) {
        signal.throwIfAborted();
        approvals.ask(taskId, request);
        if (request.kind === 'sign_in') run.lease.clearWindows().catch((error: unknown) => log.warn(error));
      },
      delegate: (target, job) => this.delegate(run, target.id, job),
      saveRoutine: this.routineSaver(run, author),
    };
  }

  private async delegate(
    run: Run,
    storeId: string,
    { goal, steps, marketplace, schema }: Parameters<ToolHost['delegate']>[1],
  ): Promise<void> {
    const store = this.deps.stores.find(storeId);
    if (!store) throw new AppError('not_found', say.storeRemoved());
    const { row } = run;
    const { provider, model, autonomy } = row.job;
    const limits = {
      steps: Math.min(steps, store.limits.steps ?? steps),
      minutes: Math.min(SUBTASK_MINUTES, store.limits.minutes ?? SUBTASK_MINUTES),
    };
    const job = { provider, model, autonomy, limits, resultSchema: schema };
    const named = marketplace ?? row.marketplace;
    const code = named && marketplaceOf(named, store.accounts).code;
    const launch = { ...subtaskOf(row), store, goal, job, marketplace: code };
    await this.deps.creator.create({ ...launch, kind: 'agent' }, (id) => recordSubtask(run, id, store));
  }

  private routineSaver(run: Run, savedBy: string): ToolHost['saveRoutine'] {
    const { row, store } = run;
    const { routine, distils } = row.job;
    const name = (routine ?? distils)?.name;
    if (!name || !store) return undefined;
    return async ({ code, note, params }) => {
      const given = { params: { ...routine?.params, ...params }, asOf: routine?.asOf ?? { at: row.createdAt } };
      await this.deps.authoring.saveAndReplay(
        { name, code, note, savedBy, source: routine ? 'repair' : 'distilled', ...given },
        { ...subtaskOf(row), store },
        (task) => recordSubtask(run, task, store),
      );
    };
  }
}

function subtaskOf({ id, userId, startedBy }: TaskRow): Pick<TaskLaunch, 'by' | 'parent'> {
  return { by: { id: userId, name: startedBy }, parent: id };
}

function recordSubtask({ records, id, signal }: Run, task: string, { slug }: Store): void {
  signal.throwIfAborted();
  records.addEvent(id, { type: 'subtask', task, store: slug, goal: records.get(task).goal });
}
