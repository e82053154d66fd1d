import { dirname } from 'node:path';
import { claudeExecutable } from '../../agent/launch.ts';
import { type Fault, runSession, type Session } from '../../agent/session.ts';
import type { Upstream } from '../../providers/upstream.ts';
import { charge, spendReached } from '../budget.ts';
import type { Run } from '../runs/run.ts';

export interface TaskSession extends Omit<Session, 'cell' | 'workspace' | 'access' | 'callSeconds'> {
  upstream: Upstream;
  browser: boolean;
  /** It gets exactly one model call, whatever has been spent. */
  lastTurn?: boolean;
}

/** Runs Claude Code for the task, in a cell of its own, with a relay token that lasts no longer than it does. */
export async function runTaskSession(
  run: Run,
  { upstream, browser, lastTurn, ...session }: TaskSession,
): Promise<Fault | undefined> {
  const { parts, id, workspace } = run;
  const over = new AbortController();
  const signal = AbortSignal.any([run.signal, session.signal, over.signal]);
  let calls = 0;
  let refused: Fault | undefined;
  const cell = await run.cell({
    kind: 'agent',
    readable: [dirname(claudeExecutable()), ...(session.skillsFolder ? [session.skillsFolder] : [])],
    endpoints: [parts.relay.endpoint],
    ...(!browser && { token: null }),
  });
  try {
    const pass = parts.relay.open({
      upstream,
      signal,
      refusal: () => (lastTurn ? (calls ? 'The last turn is over.' : undefined) : spendReached(parts, id)?.detail),
      used(usage) {
        calls++;
        charge(parts, id, usage);
      },
      failed(message) {
        refused = { of: 'provider', message };
        over.abort();
      },
    });
    const access = { ...pass, model: upstream.model };
    const callSeconds = parts.settings.get('engine.callSeconds');
    const fault = await runSession({ ...session, cell, workspace, access, callSeconds, signal });
    return refused ?? fault;
  } finally {
    over.abort();
    await cell.close();
  }
}
