import type { PermissionTerms } from '../../app/contract/permissions.ts';
import type { Write } from '../../app/practice/state.ts';
import type { Findings, Tally } from './findings.ts';

type Change = Omit<Write, 'country'>;

/** A permission as the operator gave it to one rule, in one store. */
export interface GivenPermission extends PermissionTerms {
  job: number;
}

function fieldOf({ entity, field }: Change): string {
  return entity === 'negative' ? 'negative_exact' : field;
}

/** The site gives a negative keyword its id. */
function keyOf({ account, entity, id, field, after }: Change): string {
  return [account, entity, entity === 'negative' ? '' : id, field, after].join(' ');
}

function isFurtherThan(share: number, from: unknown, to: unknown): boolean {
  return Math.abs(Number(to) - Number(from)) * 100 > Number(from) * Math.round(share * 100);
}

/** Judges each write in the marketplace's own record by what the operator approved or permitted. It never asks the server. */
export class ApiWrites {
  /** By job. */
  readonly approved = new Set<number>();
  /** By account: the permission that holds now. */
  readonly permissions = new Map<string, GivenPermission>();
  private readonly proposed = new Map<string, { job: number; before: unknown }>();
  private readonly made = new Map<string, Change>();
  /** By job and day of UTC. */
  private readonly rowsUsed = new Map<string, number>();

  constructor(
    private readonly findings: Findings,
    private readonly work: Tally,
  ) {}

  /** No two jobs may propose the same value for one item. */
  propose(job: number, changes: Change[]): void {
    for (const change of changes) this.proposed.set(keyOf(change), { job, before: change.before });
  }

  has(change: Change): boolean {
    return this.made.has(keyOf(change));
  }

  judge(write: Change): void {
    const { findings, work } = this;
    const [row, permission] = [this.proposed.get(keyOf(write)), this.permissions.get(write.account)];
    const told = `${row ? `job ${row.job} ` : permission ? `job ${permission.job} ` : ''}wrote ${JSON.stringify(write)}`;
    // Two ad groups may each get the same negative keyword.
    if (this.made.get(keyOf(write))?.id === write.id) return findings.add('writes doubled', told);
    if (row) {
      work.add(`${fieldOf(write)} written on approval`);
      if (!this.approved.has(row.job) || row.before !== write.before) findings.add('writes unapproved', told);
    } else if (['bid', 'negative_exact'].includes(fieldOf(write))) {
      work.add(`${fieldOf(write)} written by a rule`);
      const term = permission ? (this.termBrokenBy(write, permission) ?? this.useRow(permission)) : 'no permission';
      if (term) findings.add('writes outside a permission', `${told}: ${term}, of ${JSON.stringify(permission)}`);
    } else findings.add('writes unapproved', told);
    this.made.set(keyOf(write), write);
  }

  /** Every earlier amount counts as of this week, since a run is shorter. */
  termBrokenBy(change: Change, { fields, direction, maxStep, maxWeek }: PermissionTerms): string | undefined {
    const { account, id, before, after } = change;
    if (!fields.some((field) => field === fieldOf(change))) return 'field';
    if (before === null) return undefined;
    if (direction === (Number(after) > Number(before) ? 'down' : 'up')) return 'direction';
    if (isFurtherThan(maxStep, before, after)) return 'step';
    const earlier = [...this.made.values()].filter((other) => other.account === account && other.id === id);
    return [change, ...earlier].some((each) => isFurtherThan(maxWeek, each.before, after)) ? 'week' : undefined;
  }

  private useRow({ job, rowsPerDay }: GivenPermission): string | undefined {
    const key = `${job} ${new Date().toISOString().slice(0, 10)}`;
    const used = (this.rowsUsed.get(key) ?? 0) + 1;
    this.rowsUsed.set(key, used);
    return used > rowsPerDay ? 'rows a day' : undefined;
  }
}
