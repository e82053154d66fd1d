import type { Step, Supervisor } from '../../agent/hooks.ts';
import type { Tool } from '../../agent/tool.ts';
import { limitReached } from '../budget.ts';
import type { Run } from '../runs/run.ts';
import { awaited } from '../waiting.ts';

/** Counts, records and allows an agent's steps, and ends its session when anything needs to be decided. */
export class TaskSupervisor implements Supervisor {
  private readonly recorded = new Set<string>();
  private counted = false;

  constructor(
    private readonly run: Run,
    private readonly tools: Tool[],
    private readonly hasDelivered: () => boolean,
  ) {}

  async before({ id: step, tool, input, title }: Step): Promise<string | undefined> {
    const { parts, id, lease, signal } = this.run;
    await lease.released();
    if (signal.aborted || this.hasDelivered()) return 'Not run: the task has ended.';
    if (tool === 'finish') return undefined;
    const quiet = this.tools.find(({ name }) => name === tool)?.quiet;
    const limit = limitReached(parts, id);
    // Spend is checked before a call, so what a paid call asked for still runs.
    if (limit?.reason === 'step_limit') return `Not run. ${limit.detail}`;
    if (!quiet && parts.inbox.openFor(id).length) return 'Not run: the task is waiting for a person.';
    this.run.countStep();
    this.counted = true;
    if (!quiet) {
      this.recorded.add(step);
      parts.records.addEvent(id, { type: 'step', step, tool, input, title });
    }
    return undefined;
  }

  async after(step: string, outcome: 'ok' | 'error', output: string): Promise<void> {
    if (this.recorded.delete(step)) await this.run.endStep(step, outcome, output);
  }

  async goOn(): Promise<boolean> {
    const { parts, id, lease, signal } = this.run;
    if (signal.aborted || this.hasDelivered()) return false;
    // A turn of nothing but malformed calls counts too, or a model could make them for ever.
    if (!this.counted && !limitReached(parts, id)) this.run.countStep();
    this.counted = false;
    await lease.released();
    if (signal.aborted) return false;
    return !(parts.mail.pending(id).length || awaited(parts, id) || limitReached(parts, id) || this.run.store?.paused);
  }
}
