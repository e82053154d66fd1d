import type { UploadedFile } from '../../contract/actions.ts';
import type { Tab } from '../tabs/ownership.ts';

/** How long after an input, or a script, a request counts as following it. */
export const FOLLOWS_MS = 2500;
export const COVERS_MS = 15_000;
const MAX_FAMILIAR = 500;

export interface Cause {
  /** `covered` was allowed with what it sends; `deferred` was let through so that its requests can be judged. */
  kind: 'harmless' | 'sign-in' | 'wary' | 'covered' | 'deferred' | 'replay';
  /** Infinite until the page has taken the input. */
  until: number;
  key?: string;
}

/** What a task has lately done in a tab and its popups: all that the gate needs to judge a request without asking the page. */
export class Trail {
  cause: Cause | undefined;
  scriptAt = 0;
  /** By field, what it may hold after the task's typing. Search and filter fields are not here. */
  readonly typed = new Map<string, { name: string; values: string[] }>();
  /** Whether a field has been edited since the last input of another kind: leaving it may save it. */
  isEditing = false;
  isEdited = false;
  /** Where the form posts that real input last submitted. */
  submitted: string | undefined;
  files: UploadedFile[] = [];
  /** Where an allowed press went down. */
  pressedAt: string | undefined;
  /** What led to the dialog that is open. */
  dialogCause: Cause | undefined;
  /** Input is judged and sent one at a time, since each can change what the next one reaches. */
  queue: Promise<unknown> = Promise.resolve();
  /** The shapes of requests that the site sends by itself, or to read. */
  private readonly familiar = new Set<string>();

  causeAt(now: number): Cause | undefined {
    return this.cause && now < this.cause.until ? this.cause : undefined;
  }

  isFamiliar(shape: string): boolean {
    return this.familiar.has(shape);
  }

  learn(shape: string): void {
    if (this.familiar.size < MAX_FAMILIAR) this.familiar.add(shape);
  }

  /** The old page's last requests come after the new one has appeared, so what was typed is kept a moment. */
  documentChanged(): void {
    const old = [...this.typed];
    this.isEditing = this.isEdited = false;
    this.files = [];
    this.submitted = this.cause = undefined;
    setTimeout(() => {
      for (const [field, entry] of old) if (this.typed.get(field) === entry) this.typed.delete(field);
    }, FOLLOWS_MS).unref();
  }
}

const trails = new WeakMap<object, Trail>();

export function trailOf({ family }: Tab): Trail {
  const trail = trails.get(family) ?? new Trail();
  trails.set(family, trail);
  return trail;
}
