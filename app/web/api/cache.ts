import {
  MutationCache,
  type Query,
  QueryCache,
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from '@tanstack/react-query';
import type { InputOf, OutputOf } from '../../contract/client.ts';
import type { Operations } from '../../contract/index.ts';
import { api, hasCode } from './client.ts';

const GATHER_MS = 150;

/** Every key is `[operation, input]`, so a late answer can only land in the view that asked for it. */
export const cache: QueryClient = new QueryClient({
  // The server is usually on this computer, so the browser's idea of being offline means nothing.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError: (error, query) => {
      if (hasCode(error, 'unauthenticated') && query.queryKey[0] !== 'whoAmI') refresh((name) => name === 'whoAmI');
    },
  }),
  mutationCache: new MutationCache({ onSettled: () => refresh(() => true) }),
});

const waiting = new WeakSet<Query>();

/** A request in flight may predate the change, so it finishes first, and then one more is made. */
async function fetchAgain(query: Query): Promise<void> {
  if (waiting.has(query)) return;
  waiting.add(query);
  await Promise.allSettled([query.promise, new Promise((resolve) => setTimeout(resolve, GATHER_MS))]);
  waiting.delete(query);
  await cache.invalidateQueries({ queryKey: query.queryKey, exact: true });
}

export function refresh(matches: (name: keyof Operations, input: { id?: string }) => boolean): void {
  for (const query of cache.getQueryCache().findAll({ type: 'active' })) {
    if (matches(...(query.queryKey as Parameters<typeof matches>))) void fetchAgain(query);
  }
}

export function useApi<K extends keyof Operations>(
  name: K,
  input: InputOf<K>,
  options: Omit<UseQueryOptions<OutputOf<K>>, 'queryKey'> = {},
): UseQueryResult<OutputOf<K>> {
  return useQuery({ queryKey: [name, input], queryFn: () => api[name](input), ...options });
}

/** For what changes without a word from the event stream, such as how a mailbox or a chat is doing. */
export const POLLED = { refetchInterval: 10_000 };
