import { randomUUID } from 'node:crypto';
import type { Step, Supervisor } from '../../agent/hooks.ts';
import { aboutSignIns, type Instructions, instructionsFor } from '../../agent/instructions.ts';
import type { Fault } from '../../agent/session.ts';
import { SkillOffer } from '../../agent/skill-offer.ts';
import type { Delivery, Tool, ToolHost } from '../../agent/tool.ts';
import { BUILT_INS, finishTool, toolsFor } from '../../agent/tools.ts';
import type { TaskAlerts } from '../../alerts/task-alerts.ts';
import { lines, shown } from '../../contract/text.ts';
import type { History } from '../../history/history.ts';
import { awakeTimeout } from '../../platform/clock.ts';
import type { Upstream } from '../../providers/upstream.ts';
import type { Skills } from '../../skills/skills.ts';
import type { Snapshot } from '../../skills/snapshots.ts';
import type { Home } from '../../storage/home.ts';
import type { PageSightings } from '../../stores/page-sightings.ts';
import type { Secrets } from '../../stores/secrets.ts';
import type { LimitReached } from '../../task-records/budget.ts';
import type { TaskRecords } from '../../task-records/records.ts';
import type { Ending } from '../../task-records/row.ts';
import { say } from '../messages.ts';
import type { Run } from '../run.ts';
import { collectSubtasks } from '../subtask-reports.ts';
import type { ClaudeLauncher } from './claude-launcher.ts';
import type { ToolHosts } from './tool-host.ts';
import type { Verifier } from './verification.ts';

const LAST_TURN_MS = 300_000;
const NOTES_IN_HAND = 3000;
const SENT_BACK = 'Your result did not pass its checks. Mend it and call `finish` again, or finish as partial.';
const REMINDER = 'You stopped without an outcome. Go on with the job, or call `ask`, or call `finish` with the result.';

export interface AgentDeps {
  home: Home;
  history: Pick<History, 'tablesHeld'>;
  sightings: Pick<PageSightings, 'of'>;
  secrets: Secrets;
  skills: Skills;
  claude: ClaudeLauncher;
  toolHosts: ToolHosts;
  verifier: Verifier;
  taskAlerts: Pick<TaskAlerts, 'briefing'>;
}

/**
 * An agent's run is a series of Claude Code sessions on one conversation. A session ends whenever there is something
 * to tell the agent or to wait for, so a follow-up, an answer and a restart all take the same path.
 */
export class AgentRun {
  private readonly host: ToolHost;
  private readonly upstream: Upstream;
  private readonly skills: Snapshot;
  private delivery: Delivery | undefined;
  /** The last thing that the agent said in its latest session. */
  private lastWords: string | undefined;
  /** What it had said when it was reminded to finish. Its answer is there, and what follows is about the reminder. */
  private reminded: { words: string | undefined } | undefined;
  /** A result that failed its checks and was sent back, which happens once. */
  private unverified: Ending | undefined;

  constructor(
    private readonly run: Run,
    private readonly deps: AgentDeps,
  ) {
    const { records, budget, id, row } = run;
    this.host = deps.toolHosts.of(run, (delivery) => (this.delivery = delivery));
    this.upstream = budget.upstreamFor(row, row.parent ? records.get(row.parent) : undefined);
    this.skills = deps.skills.snapshots.hold(id);
    records.update(id, { model: this.upstream.model, skillsVersion: this.skills.version });
  }

  /** Undefined where the task goes on later. */
  async work(): Promise<Ending | undefined> {
    const ending = await this.sessions();
    // A result that was sent back is better than none.
    return ending && !this.delivery ? (this.unverified ?? ending) : ending;
  }

  private async sessions(): Promise<Ending | undefined> {
    const { budget, waits, id, signal } = this.run;
    const { messages } = waits;
    for (let fault: Fault | undefined; !signal.aborted; fault = await this.converse()) {
      if (this.delivery) {
        const ending = await this.judge(this.delivery);
        if (!ending.reason || this.unverified || budget.limitReached(id)) return ending;
        [this.unverified, this.delivery] = [ending, undefined];
        messages.post(id, 'system', `${SENT_BACK}\n${shown(ending.detail ?? '')}`);
      }
      const approved = this.host.planning && this.run.row.plan === 'approved';
      if (approved || waits.reasonOf(id) || this.run.store?.paused) return undefined;
      const limit = budget.limitReached(id);
      if (limit) return this.lastTurn(limit);
      if (fault) {
        const reason = fault.of === 'provider' ? 'provider_error' : 'agent_error';
        return { status: 'failed', reason, detail: fault.message, result: this.checkpoints() };
      }
      if (messages.pending(id).length) continue;
      if (this.reminded) {
        const detail = say.noOutcome();
        const result = this.reminded.words ?? this.lastWords ?? this.checkpoints();
        return { status: 'partial', reason: 'no_outcome', detail, result };
      }
      this.reminded = { words: this.lastWords };
      messages.post(id, 'system', REMINDER);
    }
    return undefined;
  }

  /** The one way to `done`. */
  private async judge(delivery: Delivery): Promise<Ending> {
    const { outcome, result, data } = delivery;
    const problems =
      outcome === 'done' ? await this.deps.verifier.verify(this.run, this.skills, this.upstream, delivery) : [];
    if (!problems.length) return { status: outcome, result, data };
    return { status: 'partial', reason: 'unverified', detail: lines(problems), result, data };
  }

  private async lastTurn(limit: LimitReached): Promise<Ending> {
    const { records, id, row } = this.run;
    if (row.roundSteps === 0 && row.roundUsd === 0) return { status: 'failed', ...limit };
    records.abandonSteps(id);
    await this.converse(`${shown(limit.detail)} This is your last turn: call \`finish\` now with what you have.`);
    const ending = this.delivery && (await this.judge(this.delivery));
    if (ending?.status === 'done' || ending?.reason) return ending;
    const result =
      [shown(ending?.result ?? this.lastWords ?? ''), this.checkpoints()].filter(Boolean).join('\n\n---\n\n') ||
      undefined;
    return { status: 'partial', ...limit, result, data: ending?.data };
  }

  private checkpoints(): string | undefined {
    const saved = this.run.records.events(this.run.id, 'checkpoint');
    return saved.map(({ text }) => text).join('\n\n') || undefined;
  }

  /** One session. Where the conversation cannot be taken up, a new one starts from the task's record. */
  private async converse(lastCall?: string): Promise<Fault | undefined> {
    const { records, id, row } = this.run;
    const fault = await this.session(row.session, lastCall);
    if (!row.session || !fault?.conversation) return fault;
    return this.session(null, lastCall, recapOf(records, id, fault.conversation));
  }

  private async session(resumed: string | null, lastCall?: string, recap?: string): Promise<Fault | undefined> {
    const { records, id } = this.run;
    const { messages } = this.run.waits;
    const pending = messages.pending(id);
    const session = resumed ?? randomUUID();
    const offer = new SkillOffer(this.skills, this.run.store, shown(this.run.row.goal));
    const tools = lastCall ? [finishTool(this.host)] : [...toolsFor(this.host), offer.tool()];
    await collectSubtasks(this.run, this.deps.home);
    const supervisor = new TaskSupervisor(this.run, tools, () => this.delivery !== undefined);
    const briefing = !resumed && this.deps.taskAlerts.briefing(id);
    const signIns = !resumed && this.run.store && aboutSignIns(this.deps.sightings.of(this.run.store.id).sites);
    let heard = false;
    this.lastWords = undefined;
    const fault = await this.deps.claude.run(this.run, {
      upstream: this.upstream,
      browser: true,
      lastTurn: lastCall !== undefined,
      id: session,
      resume: resumed !== null,
      instructions: this.instructions(offer, tools),
      prompt: [recap, ...pending.map(({ text }) => text), briefing, signIns, lastCall].filter(Boolean).join('\n\n'),
      builtIns: lastCall ? [] : BUILT_INS,
      tools,
      skillsFolder: this.skills.dir,
      supervisor,
      signal: lastCall ? awakeTimeout(LAST_TURN_MS) : this.run.outOfTime,
      heard: () => {
        if (heard) return;
        heard = true;
        records.atomically(() => {
          records.update(id, { session });
          messages.delivered(id, pending.at(-1)?.id ?? 0);
        });
      },
      said: (text) => {
        this.lastWords = text;
        records.addEvent(id, { type: 'text', text });
      },
    });
    // A model may stop short several times in a long job. The step limit ends that.
    if (supervisor.hasWorked) this.reminded = undefined;
    return fault;
  }

  private instructions(skills: SkillOffer, tools: Tool[]): Instructions {
    const { budget, row, store } = this.run;
    return instructionsFor({
      store,
      reachable: this.host.reachable,
      planning: this.host.planning,
      resultSchema: this.host.resultSchema,
      goal: shown(row.goal),
      marketplace: row.marketplace,
      zone: row.job.zone,
      secrets: store ? this.deps.secrets.list(store.id).map(({ name }) => name) : [],
      notes: store ? this.deps.skills.notes.recall(store.id, { room: NOTES_IN_HAND }) : '',
      historyTables: store ? this.deps.history.tablesHeld(store.id, row.createdAt) : [],
      limits: budget.limitsOf(row),
      skills,
      tools,
    });
  }
}

const ENTRY_CHARACTERS = 1500;
const RECENT_ENTRIES = 40;

/** The task so far, from its events. What pages said is left out after a refusal, since it is the likely cause. */
function recapOf(records: TaskRecords, taskId: string, conversation: 'lost' | 'refused'): string {
  const events = records.events(taskId, 'message', 'asked', 'answered', 'checkpoint', 'result', 'step', 'step_result');
  const entries = events.flatMap((event, at) => {
    if (event.type !== 'step' && event.type !== 'step_result') return JSON.stringify(event);
    if (at < events.length - RECENT_ENTRIES) return [];
    const hidden = event.type === 'step_result' &&
      conversation === 'refused' && { output: '[left out]', screenshot: null };
    return JSON.stringify({ ...event, ...hidden }).slice(0, ENTRY_CHARACTERS);
  });
  const cause = conversation === 'lost' ? 'was lost' : 'was refused by the model’s provider';
  return `Your earlier conversation ${cause}. This is the task's record; the first message is its goal.\n${entries.join('\n')}`;
}

const NOT_YET = 'Not run: wait for the reply to what you have asked for, then finish.';

/** Counts, records and allows an agent's steps, and ends its session when anything needs to be decided. */
class TaskSupervisor implements Supervisor {
  /** The agent has used a built-in tool or a skill, which is how the job itself is done. */
  hasWorked = false;
  private readonly recorded = new Set<string>();
  private counted = false;
  private readonly earlierSubtasks: number;

  constructor(
    private readonly run: Run,
    private readonly tools: Tool[],
    private readonly hasDelivered: () => boolean,
  ) {
    this.earlierSubtasks = this.subtasks();
  }

  async before({ id: step, tool, input, title }: Step): Promise<string | undefined> {
    const { records, budget, id, lease, signal } = this.run;
    await lease.released();
    // A tool of the server's may have saved a file for this step.
    await lease.sync?.();
    if (signal.aborted || this.hasDelivered()) return 'Not run: the task has ended.';
    const isAsking = this.run.approvals.awaitedBy(id);
    // Models make several calls in a turn, and an ending would withdraw what the others have just asked for.
    if (tool === 'finish') return isAsking || this.subtasks() > this.earlierSubtasks ? NOT_YET : undefined;
    const ours = this.tools.find(({ name }) => name === tool);
    const quiet = ours?.quiet;
    const limit = budget.limitReached(id);
    // Spend is checked before a call, so what a paid call asked for still runs.
    if (limit?.reason === 'step_limit') return `Not run. ${shown(limit.detail)}`;
    if (!quiet && isAsking) return 'Not run: the task is waiting for a person.';
    this.run.countStep();
    this.counted = true;
    this.hasWorked ||= !ours || tool === 'Skill';
    if (!quiet) {
      this.recorded.add(step);
      records.addEvent(id, { type: 'step', step, tool, input, title });
    }
    return undefined;
  }

  async after(step: string, outcome: 'ok' | 'error', output: string): Promise<void> {
    if (this.recorded.delete(step)) await this.run.endStep(step, outcome, output);
  }

  async goOn(): Promise<boolean> {
    const { budget, waits, id, lease, signal } = this.run;
    if (signal.aborted || this.hasDelivered()) return false;
    // A turn of nothing but malformed calls counts too, or a model could make them for ever.
    if (!this.counted && !budget.limitReached(id)) this.run.countStep();
    this.counted = false;
    await lease.released();
    if (signal.aborted) return false;
    return !(
      waits.messages.pending(id).length ||
      waits.reasonOf(id) ||
      budget.limitReached(id) ||
      this.run.store?.paused
    );
  }

  private subtasks(): number {
    return this.run.records.events(this.run.id, 'subtask').length;
  }
}
