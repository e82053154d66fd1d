import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { EventBody, TaskEvent } from '../../contract/events.ts';
import { cache } from '../api/cache.ts';
import { api } from '../api/client.ts';

const PAGE = 100;

export type BodyOf<Type extends EventBody['type']> = Extract<EventBody, { type: Type }>;

/** The end of a task's events, without a gap. */
export interface Tail {
  events: TaskEvent[];
  hasEarlier: boolean;
}

export interface TaskEvents {
  query: UseQueryResult<Tail>;
  loadEarlier: () => Promise<void>;
}

/** Opens on the last page; each refresh then asks only for what came after. */
export function useEvents(id: string): TaskEvents {
  const queryKey = ['listEvents', { id }];
  const held = (): Tail => cache.getQueryData<Tail>(queryKey) ?? { events: [], hasEarlier: false };
  const queryFn = async (): Promise<Tail> => {
    const after = held().events.at(-1)?.id;
    const added = await api.listEvents({ id, after, limit: PAGE });
    if (after === undefined) return { events: added, hasEarlier: added.length === PAGE };
    for (let page = added; page.length === PAGE; added.push(...page)) {
      page = await api.listEvents({ id, after: added.at(-1)?.id, limit: PAGE });
    }
    const { events, hasEarlier } = held();
    return { events: [...events.filter((event) => event.id <= after), ...added], hasEarlier };
  };
  const loadEarlier = async (): Promise<void> => {
    const before = held().events[0]?.id ?? 0;
    const earlier = await api.listEvents({ id, before, limit: PAGE });
    const events = [...earlier, ...held().events.filter((event) => event.id >= before)];
    cache.setQueryData<Tail>(queryKey, { events, hasEarlier: earlier.length === PAGE });
  };
  return { query: useQuery({ queryKey, queryFn, structuralSharing: false, gcTime: 0 }), loadEarlier };
}

export function bodiesOf<Type extends EventBody['type']>(events: TaskEvent[], type: Type): BodyOf<Type>[] {
  return events.map(({ body }) => body).filter((body): body is BodyOf<Type> => body.type === type);
}
