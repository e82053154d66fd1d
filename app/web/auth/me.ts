import { createContext, use } from 'react';
import type { User } from '../../contract/auth.ts';
import { cache } from '../api/cache.ts';

export const Me = createContext<User | null>(null);

export function useMe(): User {
  return use(Me)!;
}

export function useIsAdmin(): boolean {
  return useMe().role === 'admin';
}

/** Forgets all that was loaded for whoever was signed in before. */
export function enterAs({ proof, ...user }: User & { proof: string }): void {
  localStorage.setItem('proof', proof);
  cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'whoAmI' });
  cache.setQueryData(['whoAmI', {}], user);
}
