import { z } from 'zod';
import { MailAddress } from '../../contract/channels.ts';
import type { Codes } from './codes.ts';
import type { MailParts, MailTask } from './parts.ts';
import { listMail, newMail, readMail, UNTRUSTED } from './reading.ts';
import { sendMail } from './sending.ts';
import type { Waits } from './waits.ts';

/** Something that a task can do with mail, as an agent's tool or from Python. */
export interface MailOperation<I extends z.ZodObject = z.ZodObject> {
  description: string;
  input: I;
  run(input: z.output<I>, task: MailTask): Promise<object>;
}

function declare<I extends z.ZodObject>(operation: MailOperation<I>): MailOperation {
  return operation;
}

const MailId = z.int().min(1);
const Filter = z.object({
  from: z.string().trim().min(1).max(254).optional().describe('An address, or a domain such as amazon.com'),
  subject: z.string().trim().min(1).max(200).optional().describe('Words that the subject contains'),
});
const OfCode = z.object({ name: z.string().max(64) });

export function sharedOperations(parts: MailParts): Record<string, MailOperation> {
  return {
    list_mail: declare({
      description: 'List this store’s mail, newest first. Sign-in codes are left out.',
      input: Filter.extend({
        before: MailId.optional().describe('The last id of the page before'),
        limit: z.int().min(1).max(100).default(20),
      }),
      run: async ({ limit, ...query }, task) => ({
        warning: UNTRUSTED,
        mails: await listMail(parts, task, query, limit),
      }),
    }),
    new_mail: declare({
      description:
        'In a scheduled job, list the mail that came since its last successful run, oldest first; elsewhere, the last ' +
        '7 days. The server keeps the place, and moves it past what you were given only if this task ends done.',
      input: z.object({ after: MailId.optional().describe('While `more` is true: the last id of the page before') }),
      run: async ({ after }, task) => ({ warning: UNTRUSTED, ...(await newMail(parts, task, after)) }),
    }),
    read_mail: declare({
      description: 'Read one mail as text. `save` puts its attachments in the workspace, under mail/.',
      input: z.object({ id: MailId, save: z.boolean().default(false) }),
      run: async ({ id, save }, task) => ({ warning: UNTRUSTED, ...(await readMail(parts, task, id, save)) }),
    }),
    send_mail: declare({
      description:
        'Send a plain-text mail from this store’s address. It cannot be recalled, and may need approval: once that is ' +
        'given, call this again with exactly the same input.',
      input: z.object({
        to: z.array(MailAddress).min(1).max(20),
        subject: z
          .string()
          .trim()
          .min(1)
          .max(300)
          .regex(/^\P{Cc}*$/u, 'A subject is one line'),
        text: z.string().min(1).max(100_000),
        attachments: z.array(z.string().max(1000)).max(20).default([]).describe('Paths in the workspace'),
        inReplyTo: MailId.optional().describe('The id of the mail that this answers'),
        from: MailAddress.optional().describe('Only where the store has several addresses'),
      }),
      run: (draft, task) => sendMail(parts, task, draft),
    }),
  };
}

export function waitOperation(waits: Waits): MailOperation {
  return declare({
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
  });
}

export function codeOperations(codes: Codes): Record<string, MailOperation> {
  return {
    expect_code: declare({
      description: 'Note where the mail stands, before a site is asked for a code.',
      input: OfCode,
      run: ({ name }, { storeId }) => codes.expect(storeId, name).then(() => ({})),
    }),
    check_code: declare({
      description: 'Say whether the code has come since.',
      input: OfCode,
      run: async ({ name }, { storeId }) => ({ arrived: await codes.hasArrived(storeId, name) }),
    }),
  };
}
