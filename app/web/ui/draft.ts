import { useState } from 'react';

/** Unsent text, which outlives a reload or an expired sign-in. Undefined until something is typed. */
export function useDraft(key: string): [string | undefined, (text?: string) => void] {
  const name = `draft:${key}`;
  const [text, setText] = useState(() => sessionStorage.getItem(name) ?? undefined);
  const save = (next?: string): void => {
    setText(next);
    if (next === undefined) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, next);
  };
  return [text, save];
}

/** Drafts belong to whoever typed them. */
export function claimDrafts(userId: string): void {
  if (sessionStorage.getItem('owner') !== userId) sessionStorage.clear();
  sessionStorage.setItem('owner', userId);
}
