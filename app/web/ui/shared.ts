import { useSyncExternalStore } from 'react';

/** State that belongs to no one component: a hook that reads it, and its setter. */
export function shared<T>(initial: T): [use: () => T, set: (next: T) => void] {
  let value = initial;
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const set = (next: T): void => {
    value = next;
    for (const listener of listeners) listener();
  };
  return [() => useSyncExternalStore(subscribe, () => value), set];
}
