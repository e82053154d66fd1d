import { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import type { TaskOperation } from '../../task-api/operation.ts';
import { redactStrings } from '../../task-records/records.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import type { EmailedCodes } from './codes.ts';
import { summaryOf, type MailDeps, MailId, type MailTask, newMail, readMail, UNTRUSTED } from './reading.ts';
import { MailRequest, sendMail } from './sending.ts';
import type { MailWaits } from './waits.ts';

interface MailOperation<I extends z.ZodObject> {
  /** For the agent. Without one it is only for Python. */
  description?: string;
  isOnlyTool?: boolean;
  input: I;
  run(input: z.output<I>, task: MailTask): Promise<object>;
}

const TOOL_TEXT_CHARACTERS = 20_000;

const Filter = z.object({
  from: z.string().trim().min(1).max(254).optional().describe('An address, or a domain such as example.com'),
  subject: z.string().trim().min(1).max(200).optional().describe('Words that the subject contains'),
});
const OfCode = z.object({ name: z.string().max(64) });

function abridged(text: string): string {
  if (text.length <= TOOL_TEXT_CHARACTERS) return text;
  return `${text.slice(0, TOOL_TEXT_CHARACTERS)} [Cut short. Python's read_mail gives all of it.]`;
}

/** What a task can do with its store's mail. */
export function mailOperations(
  deps: MailDeps & Pick<ChannelDeps, 'records' | 'outbound'>,
  waits: MailWaits,
  codes: EmailedCodes,
): TaskOperation[] {
  const isOffered = (storeId: string): boolean => deps.mailboxes.ofStore(storeId).length > 0;
  const declare = <I extends z.ZodObject>(name: string, operation: MailOperation<I>): TaskOperation => ({
    call: operation.isOnlyTool ? undefined : name,
    tool: operation.description ? { name, description: operation.description, isOffered } : undefined,
    input: operation.input.strict(),
    async run(input: z.output<I>, { storeId, via, ...task }) {
      if (!storeId) throw new AppError('forbidden', say.mailNeedsStore());
      const result = await operation.run(input, { ...task, storeId });
      // A mail may quote one of the store's passwords.
      const redact = deps.records.redactorOf(deps.records.get(task.taskId));
      return redactStrings(result, (text) => (via === 'tool' ? abridged(redact(text)) : redact(text)));
    },
  });
  return [
    declare('list_mail', {
      description: 'List this store’s mail, newest first. Sign-in codes are left out.',
      input: Filter.extend({
        before: MailId.optional().describe('The last id of the page before'),
        limit: z.int().min(1).max(100).default(20),
      }),
      async run({ limit, ...query }, { storeId }) {
        await deps.sync.checkStore(storeId);
        return { warning: UNTRUSTED, mails: deps.index.visible(storeId, query, 'newest', limit).map(summaryOf) };
      },
    }),
    declare('new_mail', {
      description:
        'In a scheduled job, list the mail that came since its last successful run, oldest first; elsewhere, the last ' +
        '7 days. The server keeps the place, and moves it past what you were given only if this task ends done.',
      input: z.object({ after: MailId.optional().describe('While `more` is true: the last id of the page before') }),
      run: async ({ after }, task) => ({ warning: UNTRUSTED, ...(await newMail(deps, task, after)) }),
    }),
    declare('read_mail', {
      description: 'Read one mail as text. `save` puts its attachments in the workspace, under mail/.',
      input: z.object({ id: MailId, save: z.boolean().default(false) }),
      run: async ({ id, save }, task) => ({ warning: UNTRUSTED, ...(await readMail(deps, task, id, save)) }),
    }),
    declare('send_mail', {
      description:
        'Send a plain-text mail from this store’s address. It cannot be recalled, and may need approval: once that is ' +
        'given, call this again with exactly the same input.',
      input: MailRequest,
      run: (draft, task) => sendMail(deps, task, draft),
    }),
    declare('wait_for_mail', {
      isOnlyTool: true,
      description:
        'Wait, at no cost, for a mail that arrives after this task began. If it is not there yet, the task waits, and ' +
        'the news comes as the next message. Not for sign-in codes: see expect_code in Python.',
      input: Filter.extend({
        after: MailId.optional().describe('The id of a mail that you have had already'),
        minutes: z.int().min(1).max(10_080).default(60),
      }),
      async run({ minutes, ...query }, task) {
        const mail = await waits.begin(task, query, minutes);
        return mail ? { warning: UNTRUSTED, mail } : { waiting: true };
      },
    }),
    declare('expect_code', {
      input: OfCode,
      run: ({ name }, { storeId }) => codes.expect(storeId, name).then(() => ({})),
    }),
    declare('check_code', {
      input: OfCode,
      run: async ({ name }, { storeId }) => ({ arrived: await codes.hasArrived(storeId, name) }),
    }),
  ];
}
