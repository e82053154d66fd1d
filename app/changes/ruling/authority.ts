import type { Action } from '../../contract/actions.ts';
import { sentences, type Text } from '../../contract/text.ts';
import type { Authority, Ruling } from '../../mux/types.ts';
import { durably } from '../../storage/database.ts';
import type { TaskFacts } from '../../task-records/row.ts';
import { type Cover, type Ledger } from '../ledger.ts';
import { say } from '../messages.ts';
import type { Cards, TakePicture } from './cards.ts';
import type { SetCoverage } from './coverage.ts';
import type { Reads } from './reads.ts';
import type { ChangeDeps } from '../deps.ts';
import { actionText } from '../text.ts';

interface AuthorityDeps extends Pick<ChangeDeps, 'database' | 'records'> {
  cards: Cards;
  coverage: SetCoverage;
  ledger: Ledger;
  reads: Reads;
}

function refusal({ summary }: Action, why: Text): Ruling {
  return { refuse: sentences([say.notDone({ summary: actionText(summary) }), why]) };
}

/** Decides one task's actions: by its autonomy, then its change sets, then its cards. */
export class TaskAuthority implements Authority {
  /** By the key of each allowed action, who approved it. That covers the requests which complete it. */
  private readonly covers = new Map<string, Cover>();

  constructor(
    private readonly deps: AuthorityDeps,
    private readonly taskId: string,
    private readonly asksAlways: boolean,
  ) {}

  decide(action: Action, picture: TakePicture): Ruling {
    const { cards, database } = this.deps;
    const task = this.deps.records.facts(this.taskId);
    // Typing and ticking change nothing until a request carries them, and a filter cannot always be told from a field.
    if (task.autonomy === 'read-only') return action.kind === 'edit' ? 'allow' : this.refuseAsReadOnly(action);
    const denial = cards.denial(task, action);
    if (denial) return { refuse: denial };
    return durably(database, () => this.rule(task, action, picture));
  }

  /** No card is opened, so a request that may only read is listed for an admin to accept. */
  private refuseAsReadOnly(action: Action): Ruling {
    if (!action.mayOnlyRead || !action.request) return refusal(action, say.readOnly());
    this.deps.reads.suggest(action.request);
    return refusal(action, sentences([say.readOnly(), say.mayOnlyRead()]));
  }

  private rule(task: TaskFacts, action: Action, picture: TakePicture): Ruling {
    const { cards, ledger } = this.deps;
    const followed = this.covers.get(action.follows ?? '');
    const coverage = this.deps.coverage.of(task, action, followed !== undefined);
    if (coverage.is === 'refused') return refusal(action, coverage.why);
    if (coverage.is === 'dropped') return { refuse: coverage.why, isQuiet: true };
    if (coverage.is === 'covered') {
      if (action.files.length) this.covers.set(action.key, { approvedBy: coverage.approvedBy, card: null });
    } else if (followed) ledger.recordAction(task, action, followed);
    else if (action.kind === 'consequential' || task.autonomy === 'cautious') {
      const cover = cards.use(task, action, this.asksAlways);
      if (!cover) return { refuse: cards.ask(task, action, coverage.note, picture) };
      if (action.kind === 'consequential') {
        ledger.recordAction(task, action, cover);
        this.covers.set(action.key, cover);
      }
    }
    coverage.record();
    return 'allow';
  }
}
