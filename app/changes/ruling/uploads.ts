import type { Action } from '../../contract/actions.ts';
import { type Candidate, objectionTo } from './matching.ts';
import type { Parts } from '../parts.ts';

function filesOf({ files }: Action): string {
  return files.map(({ sha256 }) => sha256).join();
}

export function isAttaching(action: Action): boolean {
  return action.files.length > 0 && action.summary.startsWith('Upload ');
}

/** An upload is one write in two steps, and either may send the file: attaching it, and submitting it. */
export class Uploads {
  /** From when attaching was allowed until a request has followed the submit. */
  private attached: { files: string; approvedBy: string | null } | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly taskId: string,
  ) {}

  /** The rows that the action's file was generated from. */
  rowsIn(action: Action, candidates: Candidate[]): Candidate[] {
    const sheet = this.parts.witness.sheet(this.taskId, filesOf(action));
    const numbers = new Set(sheet?.numbers);
    return candidates.filter(({ set, row }) => set.id === sheet?.setId && numbers.has(row.n));
  }

  objection(action: Action, rows: Candidate[]): string | undefined {
    const leftAsAttached = this.submitted(action) && rows.every(({ row }) => row.status === 'sent');
    return leftAsAttached ? undefined : rows.map(objectionTo).find(Boolean);
  }

  attach(action: Action, approvedBy: string | null): void {
    this.attached = { files: filesOf(action), approvedBy };
  }

  /** The allowed upload that this input submits, if it does. */
  submitted(action: Action): { approvedBy: string | null } | undefined {
    return action.canDefer && filesOf(action) === this.attached?.files ? this.attached : undefined;
  }

  finish(): void {
    this.attached = undefined;
  }
}
