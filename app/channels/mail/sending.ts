import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { z } from 'zod';
import type { OutboundWrite } from '../../changes/outbound.ts';
import { MailAddress } from '../../contract/channels.ts';
import { AppError } from '../../contract/errors.ts';
import { alternatives } from '../../contract/text.ts';
import { openInside, safeFileName } from '../../platform/workspace.ts';
import { durably } from '../../storage/database.ts';
import type { ChannelDeps } from '../deps.ts';
import { say } from '../messages.ts';
import { type MailDeps, MailId, type MailTask, openMail } from './reading.ts';
import { checkSmtp, type OutgoingMail, type SmtpAccount, type SmtpOutcome, transmit } from './smtp.ts';

export const MailRequest = z.object({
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
});

const MAX_ATTACHED_BYTES = 20 * 1024 * 1024;
const RECORD = 'sender = :sender AND key = :key';

/** Read once, so that what is approved is what is sent. */
async function attachmentsOf(workspace: string, paths: string[]): Promise<OutgoingMail['attachments']> {
  const attachments: OutgoingMail['attachments'] = [];
  let room = MAX_ATTACHED_BYTES;
  for (const path of paths) {
    const file = await openInside(workspace, path);
    const content = Buffer.concat(await file.createReadStream({ end: room }).toArray());
    room -= content.length;
    if (room < 0) throw new AppError('too_large', say.attachmentsTooLarge({ max: MAX_ATTACHED_BYTES / 2 ** 20 }));
    attachments.push({ filename: safeFileName(basename(path)), content });
  }
  return attachments;
}

function senderOf(
  { mailboxes }: MailDeps,
  storeId: string,
  wanted: string | undefined,
): SmtpAccount & { from: string } {
  const senders = mailboxes.ofStore(storeId).flatMap(({ id, smtp, address, stores }) => {
    const from = stores.find(({ store }) => store === storeId)?.address ?? address;
    return smtp ? { id, smtp, from } : [];
  });
  if (!senders.length) throw new AppError('conflict', say.cannotSend());
  const [sender, another] = senders.filter(({ from }) => !wanted || from === wanted);
  if (sender && !another) return { ...mailboxes.open(sender.id), ...sender };
  throw new AppError('invalid', say.whichSender({ senders: alternatives(senders.map(({ from }) => from)) }));
}

function writeOf(smtp: string, mail: OutgoingMail, answers: number | undefined): OutboundWrite {
  const to = mail.to.join(', ');
  const shown = { From: mail.from, To: to, Subject: mail.subject, Text: mail.text };
  const values = Object.entries(shown).map(([name, value]) => ({ name, value }));
  const files = mail.attachments.map(({ filename, content }) => ({
    name: filename,
    sha256: hash('sha256', content),
  }));
  const key = hash('sha256', JSON.stringify([smtp, values, files, answers]));
  const summary = `Send a mail to ${to}`;
  return { key, summary, address: smtp, account: mail.from, values, files, event: 'sent', asksAlways: false };
}

type SendResult = { sent: true; refused: string[] } | { sent: false; why: string };

/**
 * Sends once it is approved. A task sends a mail once, and a store a reply: the run after a failed one
 * meets the same mail again, and must be able to go on.
 */
export async function sendMail(
  deps: MailDeps & Pick<ChannelDeps, 'outbound'>,
  task: MailTask,
  request: z.output<typeof MailRequest>,
): Promise<SendResult> {
  const { database, outbound } = deps;
  const { taskId, storeId } = task;
  const account = senderOf(deps, storeId, request.from);
  const mail: OutgoingMail = {
    from: account.from,
    to: request.to,
    subject: request.subject,
    text: request.text,
    inReplyTo: request.inReplyTo ? (await openMail(deps, storeId, request.inReplyTo)).messageId : undefined,
    attachments: await attachmentsOf(task.workspace, request.attachments),
  };
  const write = writeOf(account.smtp, mail, request.inReplyTo);
  const record = { sender: request.inReplyTo ? storeId : taskId, key: write.key };
  // A server that is down must not use up an approval, or leave a mail in doubt.
  await checkSmtp(account);

  // Nothing is awaited from here until the mail is on record.
  const earlier = database.prepare(`SELECT confirmed FROM mail_sent WHERE ${RECORD}`).pluck().get(record);
  if (earlier !== undefined) {
    return {
      sent: false,
      why: `That very mail ${earlier ? 'has' : 'may have'} been sent already. It is not repeated.`,
    };
  }
  const outcome = await outbound.send<SmtpOutcome>(taskId, write, async () => {
    durably(database, () => database.prepare('INSERT INTO mail_sent (sender, key) VALUES (:sender, :key)').run(record));
    const value = await transmit(account, mail);
    if (value.status !== 'sent') return { value, problem: { event: value.status, evidence: value.said } };
    const evidence = `Only for ${value.refused.join(', ')}: refused.`;
    return { value, problem: value.refused.length ? { event: 'failed', evidence } : undefined };
  });
  if (outcome.status === 'sent') {
    database.prepare(`UPDATE mail_sent SET confirmed = 1 WHERE ${RECORD}`).run(record);
    return { sent: true, refused: outcome.refused };
  }
  if (outcome.status === 'unknown') {
    const advice = 'Do not send it again. Say so in your result, so that a person can find out.';
    throw new AppError('unavailable', say.sendUnknown({ said: outcome.said, advice }));
  }
  database.prepare(`DELETE FROM mail_sent WHERE ${RECORD}`).run(record);
  throw new AppError('unavailable', say.mailRefused({ smtp: account.smtp, said: outcome.said }));
}
