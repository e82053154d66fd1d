import type { Route } from '../../../connections/connections.ts';
import { AppError } from '../../../contract/errors.ts';
import { packJson } from '../../../contract/stored-text.ts';
import type { Text } from '../../../contract/text.ts';
import type { ChangeDeps } from '../../deps.ts';
import { namesAccount } from '../../sets/connected.ts';
import type { RowStates } from '../../sets/row-states.ts';
import { OPEN, type Sets, type StoredRow, type StoredSet } from '../../sets/sets.ts';
import { say } from './messages.ts';
import { RouteRun } from './route-run.ts';

const REASONS_TOLD = 10;

export interface ApiOutcome {
  /** Whether a browser is now to do the rows that only it can. */
  needsBrowser: boolean;
  /** Why rows were not changed. */
  reasons: Text[];
}

/** Applies a set's rows through the store's official APIs. It needs no browser, and is the only code that writes to one. */
export class ApiApplier {
  private readonly endings = new Map<string, AbortController>();

  constructor(
    private readonly deps: Pick<ChangeDeps, 'database' | 'records' | 'stores' | 'connections'>,
    private readonly sets: Sets,
    private readonly states: RowStates,
  ) {}

  /** Whether a row that was sent may yet show. */
  awaitsRowsOf(set: StoredSet): boolean {
    return [...this.routed(set).byRoute].some(([{ link }, rows]) =>
      rows.some(
        ({ status, sentAt }) => status === 'unknown' && Date.now() < sentAt! + link.service.writer.settlesWithinMs,
      ),
    );
  }

  /** Returns once every row has its outcome, applying has stopped, or `seconds` have passed. */
  async apply(
    set: StoredSet,
    { signal, seconds = Infinity }: { signal?: AbortSignal; seconds?: number },
  ): Promise<ApiOutcome> {
    const { sets, states, deps } = this;
    const { byRoute, needsBrowser } = this.routed(set);
    if (!byRoute.size) return { needsBrowser, reasons: [] };
    if (!this.endings.has(set.taskId)) this.endings.set(set.taskId, new AbortController());
    const ended = AbortSignal.any([this.endings.get(set.taskId)!.signal, ...(signal ? [signal] : [])]);
    const context = { ...deps, sets, states, set, signal: ended, until: performance.now() + seconds * 1000 };
    const runs = [...byRoute].map(([route, rows]) => new RouteRun(context, route, rows));

    sets.amend(set, { stop: null });
    const results = await Promise.allSettled(runs.map((run) => run.toEnd()));
    ended.throwIfAborted();
    let isStopped = deps.stores.find(set.storeId)?.paused;
    for (const result of results) {
      if (result.status === 'fulfilled') continue;
      if (!(result.reason instanceof AppError)) throw result.reason;
      isStopped = true;
      sets.amend(set, { stop: packJson({ reason: 'unreachable', detail: result.reason.text }) });
    }
    const reasons = runs.flatMap((run) => [...run.reasons.values()]);
    const more = reasons.splice(REASONS_TOLD).length;
    // A browser must not take up the rows that were just left unfinished.
    const isOver = !isStopped && runs.every((run) => run.isOver);
    return { needsBrowser: needsBrowser && isOver, reasons: more ? [...reasons, say.more({ count: more })] : reasons };
  }

  taskEnded(taskId: string): void {
    this.endings.get(taskId)?.abort(new Error('This task has ended.'));
    this.endings.delete(taskId);
  }

  /** A row that a browser can reach goes that way while the API turns the store's credentials down. */
  private routed(set: StoredSet): { byRoute: Map<Route, StoredRow[]>; needsBrowser: boolean } {
    const routes = this.deps.connections
      .routes(set.storeId, set.site)
      .filter(({ place }) => place.marketplace === set.marketplace && namesAccount(set, place));
    const byRoute = new Map<Route, StoredRow[]>();
    let needsBrowser = !routes.length;
    for (const row of routes.length ? this.sets.rows(set, ...OPEN) : []) {
      const route = routes.find(
        ({ link }) => link.service.writer.covers(row) && !(link.problem && (row.page || set.script)),
      );
      if (!route) needsBrowser = true;
      else if (byRoute.has(route)) byRoute.get(route)!.push(row);
      else byRoute.set(route, [row]);
    }
    return { byRoute, needsBrowser };
  }
}
