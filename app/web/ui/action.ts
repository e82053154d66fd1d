import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { shared } from './shared.ts';

/** Why the last action failed, if it has no form to say so in. The next action clears it. */
export const [useFailure, setFailure] = shared<Error | undefined>(undefined);

export interface Action<Result, Input = void> {
  run: (input: Input) => Promise<Result>;
  /** Skipped if the person has moved on meanwhile. */
  onDone?: (result: Result) => void;
}

export type Started<Result, Input> = UseMutationResult<Result, Error, Input> & { start: (input: Input) => void };

/** One run at a time. `isPending` comes a render too late to stop a double click, hence the ref. */
export function useAction<Result, Input>(
  { run, onDone }: Action<Result, Input>,
  onError?: (error: Error) => void,
): Started<Result, Input> {
  const running = useRef(false);
  const onSettled = (): void => {
    running.current = false;
  };
  const mutation = useMutation({ mutationFn: run, onError, onSettled, gcTime: 0 });
  const start = (input: Input): void => {
    if (running.current) return;
    running.current = true;
    setFailure(undefined);
    mutation.mutate(input, { onSuccess: onDone });
  };
  return { ...mutation, start };
}
