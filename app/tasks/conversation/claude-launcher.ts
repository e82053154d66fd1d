import { dirname } from 'node:path';
import { shortened } from '../../agent/requests.ts';
import { claudeExecutable, type ClaudeSession, type Fault, runSession } from '../../agent/session.ts';
import type { Text } from '../../contract/text.ts';
import type { Relay } from '../../providers/relay.ts';
import type { Upstream } from '../../providers/upstream.ts';
import type { SettingsFile } from '../../storage/settings.ts';
import { say, sayOfCost } from '../messages.ts';
import type { Run } from '../run.ts';
import type { Traces } from '../traces.ts';

interface TaskSession extends Omit<ClaudeSession, 'jail' | 'workspace' | 'access' | 'callSeconds'> {
  upstream: Upstream;
  browser: boolean;
  skillsFolder?: string;
  /** The session may call the model whatever has been spent. */
  lastTurn?: boolean;
}

/** Compacting a full conversation takes one. */
const LAST_TURN_CALLS = 2;

/** Runs Claude Code for the task, in a jail of its own, with a relay token that lasts no longer than it does. */
export class ClaudeLauncher {
  private readonly toldOfEstimates = new WeakSet<Run>();

  constructor(
    private readonly relay: Relay,
    private readonly settings: SettingsFile,
    private readonly traces: Pick<Traces, 'modelCall'>,
  ) {}

  async run(
    run: Run,
    { upstream, browser, lastTurn, skillsFolder, ...session }: TaskSession,
  ): Promise<Fault | undefined> {
    const { budget, id, workspace } = run;
    const over = new AbortController();
    const signal = AbortSignal.any([run.signal, session.signal, over.signal]);
    // Node 20 collects a time-out signal that only `any` holds, unless it has a listener.
    session.signal.addEventListener('abort', () => over.abort(), { signal: over.signal });
    const { traces } = this;
    let [calls, calledAt] = [0, 0];
    let failure: { cause: Text; forGood: boolean } | undefined;
    const warn = (text: Text): void => run.leases.notice(id, 'warning', text);
    const noteEstimate = (): void => {
      if (!this.toldOfEstimates.has(run)) warn(sayOfCost.estimated({ provider: upstream.name }));
      this.toldOfEstimates.add(run);
    };
    const jail = await run.jail({
      kind: 'agent',
      readable: [dirname(claudeExecutable()), ...(skillsFolder ? [skillsFolder] : [])],
      endpoints: [this.relay.endpoint],
      ...(!browser && { token: null }),
    });
    try {
      const pass = this.relay.open({
        upstream,
        signal,
        proven: run.row.roundSteps > 0,
        rewrite: (body) => shortened(body, session.tools),
        refusal() {
          calledAt = Date.now();
          if (lastTurn) return calls < LAST_TURN_CALLS ? undefined : 'The last turn is over.';
          return budget.spendReached(id)?.detail.for('program');
        },
        used(usage) {
          calls++;
          failure = undefined;
          budget.charge(id, usage);
          traces.modelCall(id, calledAt, {
            'gen_ai.request.model': upstream.model,
            'gen_ai.usage.input_tokens': usage.inputTokens,
            'gen_ai.usage.output_tokens': usage.outputTokens,
          });
          if (usage.estimated) noteEstimate();
        },
        failed(cause, forGood) {
          failure = { cause, forGood };
          if (forGood) over.abort();
        },
        notice: warn,
      });
      const fault = await runSession({
        ...session,
        jail,
        workspace,
        access: { ...pass, model: upstream.model },
        callSeconds: this.settings.get('engine.callSeconds'),
        retrying: () => warn(say.triedAgain({ cause: failure?.cause ?? say.replyBrokeOff({ name: upstream.name }) })),
        signal,
      });
      // Claude Code's own advice is to set a variable, which it is never given.
      if (fault && String(fault.message).includes('CLAUDE_CODE_MAX_OUTPUT_TOKENS'))
        return { ...fault, message: sayOfCost.replyCutOff({ provider: upstream.name }) };
      // The relay quotes the provider, where Claude Code may guess at the cause.
      const isProviders = failure?.forGood || fault?.of === 'provider';
      return failure && isProviders ? { ...fault, of: 'provider', message: failure.cause } : fault;
    } finally {
      over.abort();
      await jail.close();
    }
  }
}
