import { z } from 'zod';
import type { Mailbox } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import type { CallingTask, MuxHost } from '../../mux/types.ts';
import type { ChannelDeps } from '../parts.ts';
import { Codes } from './codes.ts';
import { Listing } from './listing.ts';
import { Mailboxes } from './mailboxes.ts';
import { codeOperations, type MailOperation, sharedOperations, waitOperation } from './operations.ts';
import type { MailParts, MailTask } from './parts.ts';
import { Waits } from './waits.ts';
import { Watch } from './watch.ts';

interface MailTool {
  name: string;
  description: string;
  input: z.ZodObject;
  run(input: Record<string, unknown>): Promise<string>;
}

const TOOL_TEXT_CHARACTERS = 20_000;

function abridged(text: string): string {
  if (text.length <= TOOL_TEXT_CHARACTERS) return text;
  return `${text.slice(0, TOOL_TEXT_CHARACTERS)} [Cut short. Python's read_mail gives all of it.]`;
}

/** All that the rest of the server does with mail. */
export class Mail {
  readonly mailboxes: Mailboxes;
  readonly codes: Codes;
  readonly waits: Waits;
  readonly calls: MuxHost['calls'];
  private readonly parts: MailParts;

  constructor(deps: ChannelDeps) {
    this.mailboxes = new Mailboxes(deps, (id) => {
      this.parts.watch.drop(id);
      return deps.secretsChanged();
    });
    const { mailboxes } = this;
    this.parts = {
      ...deps,
      mailboxes,
      watch: new Watch(deps, mailboxes),
      listing: new Listing(deps.database, mailboxes),
    };
    this.codes = new Codes(this.parts);
    this.waits = new Waits(this.parts);
    this.calls = Object.fromEntries(
      Object.entries({ ...sharedOperations(this.parts), ...codeOperations(this.codes) }).map(([name, operation]) => [
        name,
        (input: unknown, task: CallingTask) => this.call(operation, input, task),
      ]),
    );
  }

  toolsFor(task: MailTask): MailTool[] {
    if (!this.mailboxes.ofStore(task.storeId).length) return [];
    const operations = { ...sharedOperations(this.parts), wait_for_mail: waitOperation(this.waits) };
    return Object.entries(operations).map(([name, operation]) => ({
      ...operation,
      name,
      run: async (input) => this.jsonFor(task, await operation.run(input, task), abridged),
    }));
  }

  async check(reference: string): Promise<Mailbox> {
    const { id } = this.mailboxes.find(reference);
    await Promise.allSettled([this.parts.watch.check(id)]);
    return this.mailboxes.find(id);
  }

  /** One mailbox that hangs holds up no other's waits: the next tick deals with those. */
  async tick(): Promise<void> {
    await this.parts.watch.checkDue();
    if (this.parts.database.open) this.waits.wakeDue();
  }

  close(): void {
    this.parts.watch.close();
  }

  private async call(
    operation: MailOperation,
    input: unknown,
    { taskId, storeId, workspace }: CallingTask,
  ): Promise<unknown> {
    if (!storeId) throw new AppError('forbidden', 'Only a task in a store has mail.');
    const parsed = operation.input.strict().safeParse(input);
    if (!parsed.success) throw new AppError('invalid', z.prettifyError(parsed.error).slice(0, 2000));
    const task = { taskId, storeId, workspace };
    return JSON.parse(this.jsonFor(task, await operation.run(parsed.data, task), (text) => text));
  }

  /** A mail may quote one of the store's passwords. */
  private jsonFor({ taskId }: MailTask, result: object, shorten: (text: string) => string): string {
    return JSON.stringify(result, (_, value: unknown) =>
      typeof value === 'string' ? shorten(this.parts.desk().redact(taskId, value)) : value,
    );
  }
}
