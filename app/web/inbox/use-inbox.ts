import type { UseQueryResult } from '@tanstack/react-query';
import type { InboxItem } from '../../contract/inbox.ts';
import { useApi } from '../api/cache.ts';

/** A hidden tab has no event stream, so it polls for the count in its title. */
export function useInbox(): UseQueryResult<InboxItem[]> {
  return useApi('listInbox', {}, { refetchInterval: 30_000, refetchIntervalInBackground: true });
}
