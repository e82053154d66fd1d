import { hash } from 'node:crypto';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Artifacts } from '../artifacts/artifacts.ts';
import type { Route } from '../connections/connections.ts';
import { NewSync } from '../contract/connections.ts';
import { PeriodText } from '../contract/history.ts';
import type { Store } from '../contract/stores.ts';
import { Marketplace } from '../contract/tasks.ts';
import { spanOf } from '../history/periods.ts';
import type { Row } from '../marketplaces/apis/service.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import { saveInside } from '../platform/workspace.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { writeWorkbook } from '../tables/write.ts';
import { type CallingTask, type TaskOperation, taskOperation } from '../task-api/operation.ts';
import { requireActive } from '../task-records/creator.ts';
import type { Sync, SyncDeps } from './sync.ts';
import type { SyncOutcome } from './sync-run.ts';

const FIGURES =
  'sum(impressions) AS impressions, sum(clicks) AS clicks, sum(spend) AS spend, sum(sales) AS sales, sum(orders) AS orders';
const AD_LEVELS = { ads: 'campaign_id', ad_targets: 'target_id', ad_search_terms: 'target_id, search_term' } as const;

const Read = z.object({
  what: z.string().max(40),
  ids: z.array(z.string().max(200)).max(5000).nullish(),
  marketplace: Marketplace.nullish(),
});

/** What a task can read through its store's connections. None of these can write. */
export function syncOperations(
  sync: Sync,
  deps: Pick<SyncDeps, 'connections' | 'history' | 'records' | 'stores'> & {
    settings: SettingsFile;
    artifacts: Artifacts;
  },
): TaskOperation[] {
  const { artifacts, connections, history, records, stores, settings } = deps;
  const calls = new Map<string, { signal: AbortSignal; syncs: Map<string, Promise<SyncOutcome>> }>();

  /** What a task has going on, until it ends. */
  const callsOf = ({ taskId }: CallingTask): NonNullable<ReturnType<typeof calls.get>> => {
    if (!calls.has(taskId)) {
      const ending = new AbortController();
      calls.set(taskId, { signal: ending.signal, syncs: new Map() });
      void records.ended(taskId).then(() => (ending.abort(), calls.delete(taskId)));
    }
    return calls.get(taskId)!;
  };
  const storeOf = ({ storeId }: CallingTask): Store => {
    const store = stores.find(storeId ?? '');
    if (!store) throw new Error('A connection belongs to a store, and this task has none.');
    requireActive(store);
    return store;
  };
  const routeOf = (
    task: CallingTask,
    named: string | null | undefined,
    what: string,
    gives: (route: Route) => unknown,
  ): Route => {
    const all = connections.routes(storeOf(task).id);
    const offering = all.filter(gives);
    const codes = offering.map(({ place }) => place.marketplace);
    const lists = [...new Set(all.flatMap(({ link }) => Object.keys(link.service.lists)))];
    if (!codes.length)
      throw new Error(
        `No connection of this store gives ${what}. Its lists are: ${lists.join(', ') || 'none'}. Use the browser.`,
      );
    const wanted = named ?? records.get(task.taskId).marketplace;
    const [route, another] = offering.filter(
      ({ place }) => !wanted || place.marketplace === marketplaceOf(wanted, codes).code,
    );
    if (!route || another) throw new Error(`Give the marketplace. The store is connected in: ${codes.join(', ')}.`);
    return route;
  };

  return [
    taskOperation({
      call: 'apis.connections',
      input: z.object({}),
      run: (_, task) => ({
        connections: connections.links(storeOf(task).id).map(({ service, places, problem }) => ({
          service: service.id,
          marketplaces: places.map(({ marketplace }) => marketplace),
          lists: Object.keys(service.lists),
          syncs: Object.keys(service.sources),
          working: problem === null,
        })),
      }),
    }),
    taskOperation({
      call: 'apis.read',
      input: Read,
      async run({ what, ids, marketplace }, task) {
        const { link, place } = routeOf(task, marketplace, what, (route) =>
          Object.hasOwn(route.link.service.lists, what),
        );
        return { rows: await link.service.lists[what]!(link.api(callsOf(task).signal), place, ids ?? undefined) };
      },
    }),
    taskOperation({
      call: 'apis.sync',
      input: NewSync,
      /** A sync goes on between calls, and the same call again waits for the same one. */
      async run(wanted, task) {
        const [store, { signal, syncs }, name] = [storeOf(task), callsOf(task), JSON.stringify(wanted)];
        const running = syncs.get(name) ?? sync.run(store.id, sync.jobFor(store, wanted), signal);
        syncs.set(name, running);
        const patience = sleep(settings.get('engine.callSeconds') * 500, false, { ref: false });
        if (!(await Promise.race([Promise.allSettled([running]), patience]))) return { status: 'running', text: '' };
        syncs.delete(name);
        return running;
      },
    }),
    taskOperation({
      tool: {
        name: 'sync_history',
        description:
          'Fetch reports into history through the store’s official APIs. It can take hours: end your turn, and you will be told the outcome.',
        isOffered: (storeId) => connections.links(storeId).length > 0,
      },
      input: NewSync,
      async run(wanted, task) {
        const [store, { id: parent, userId, startedBy }] = [storeOf(task), records.get(task.taskId)];
        const id = await sync.launch({ id: userId, name: startedBy }, store, wanted, { parent });
        records.addEvent(parent, { type: 'subtask', task: id, store: store.slug, goal: records.get(id).goal });
        return { next: 'It has started. End your turn now; you will be told when it is over.' };
      },
    }),
    taskOperation({
      call: 'apis.exportAds',
      input: z.object({ period: PeriodText, marketplace: Marketplace.nullish() }),
      async run({ period, marketplace: named }, task) {
        const { link, place } = routeOf(task, named, 'ads', (route) => route.link.service.exportAds);
        const [{ marketplace }, { start, end }] = [place, spanOf(period)];
        const totalsOf = (table: keyof typeof AD_LEVELS): Promise<Row[]> => {
          const [gap] = history.missingDays(link.storeId, marketplace, table, { start, end });
          if (gap)
            throw new Error(
              `History lacks ${table} from ${gap.start} to ${gap.end}. First sync_history with the kind "ads" and this period.`,
            );
          const days = 'first_day = day AND day BETWEEN $start::DATE AND $end::DATE';
          const sql = `SELECT ${AD_LEVELS[table]}, ${FIGURES} FROM ${table} WHERE marketplace = $marketplace AND ${days} GROUP BY ALL ORDER BY ALL`;
          return history.select<Row>([link.storeId], sql, { marketplace, start, end });
        };
        const figures = {
          campaigns: await totalsOf('ads'),
          targets: await totalsOf('ad_targets'),
          terms: await totalsOf('ad_search_terms'),
        };
        const sheets = await link.service.exportAds!(link.api(callsOf(task).signal), place, figures);
        const name = `bulk-${marketplace}-${start.replaceAll('-', '')}-${end.replaceAll('-', '')}.xlsx`;
        const content = await writeWorkbook(sheets);
        const path = await saveInside(task.workspace, 'reports', name, Readable.from([content]));
        // On record, it is evidence for an audit. It is not as a site gave it, so history does not take it in again.
        const origin = {
          storeId: link.storeId,
          taskId: task.taskId,
          url: '',
          page: '',
          signedIn: false,
          genuine: false,
        };
        artifacts.add({ ...origin, path, sha256: hash('sha256', content) });
        return { file: path };
      },
    }),
  ];
}
