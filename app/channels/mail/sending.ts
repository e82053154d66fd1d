import { hash } from 'node:crypto';
import { basename } from 'node:path';
import type { Action } from '../../contract/actions.ts';
import { AppError } from '../../contract/errors.ts';
import { PAUSED } from '../../mux/rules.ts';
import { openInside, safeFileName } from '../../platform/workspace.ts';
import { durably } from '../../storage/database.ts';
import type { MailParts, MailTask } from './parts.ts';
import { openMail } from './reading.ts';
import { checkRelay, type Letter, type Relay, transmit } from './smtp.ts';

export interface Draft {
  to: string[];
  subject: string;
  text: string;
  attachments: string[];
  inReplyTo?: number;
  from?: string;
}

const MAX_ATTACHED_BYTES = 20 * 1024 * 1024;
const RECORD = 'sender = :sender AND key = :key';

/** Read once, so that what is approved is what is sent. */
async function attachmentsOf(workspace: string, paths: string[]): Promise<Letter['attachments']> {
  const attachments: Letter['attachments'] = [];
  let room = MAX_ATTACHED_BYTES;
  for (const path of paths) {
    const file = await openInside(workspace, path);
    const content = Buffer.concat(await file.createReadStream({ end: room }).toArray());
    room -= content.length;
    if (room < 0)
      throw new AppError('too_large', `Attachments hold at most ${MAX_ATTACHED_BYTES / 2 ** 20} MB in all.`);
    attachments.push({ filename: safeFileName(basename(path)), content });
  }
  return attachments;
}

function senderOf({ mailboxes }: MailParts, storeId: string, wanted: string | undefined): Relay & { from: string } {
  const senders = mailboxes.ofStore(storeId).flatMap(({ id, smtp, address, stores }) => {
    const from = stores.find(({ store }) => store === storeId)?.address ?? address;
    return smtp ? { id, smtp, from } : [];
  });
  if (!senders.length) throw new AppError('conflict', 'No mailbox of this store can send: none has an SMTP server.');
  const [sender, another] = senders.filter(({ from }) => !wanted || from === wanted);
  if (sender && !another) return { ...mailboxes.open(sender.id), ...sender };
  throw new AppError('invalid', `Say which address to send from: ${senders.map(({ from }) => from).join(' or ')}.`);
}

function actionOf(smtp: string, letter: Letter, answers: number | undefined): Action {
  const to = letter.to.join(', ');
  const shown = { From: letter.from, To: to, Subject: letter.subject, Text: letter.text };
  const values = Object.entries(shown).map(([name, value]) => ({ name, value }));
  const files = letter.attachments.map(({ filename, content }) => ({
    name: filename,
    sha256: hash('sha256', content),
  }));
  return {
    kind: 'consequential',
    key: hash('sha256', JSON.stringify([smtp, values, files, answers])),
    summary: `Send a mail to ${to}`,
    page: smtp,
    account: letter.from,
    marketplace: null,
    values,
    files,
    canDefer: false,
    request: { method: 'SMTP', url: smtp, endpoint: `SMTP ${smtp}`, fields: values, opaque: false },
    scripted: false,
    follows: null,
  };
}

type Receipt = { sent: true; refused: string[] } | { sent: false; why: string };

/**
 * Sends if the task's authority allows it. A task sends a mail once, and a store a reply: the run after a failed one
 * meets the same mail again, and must be able to go on.
 */
export async function sendMail(parts: MailParts, task: MailTask, draft: Draft): Promise<Receipt> {
  const { database, stores, changes } = parts;
  const { taskId, storeId } = task;
  const relay = senderOf(parts, storeId, draft.from);
  const letter: Letter = {
    from: relay.from,
    to: draft.to,
    subject: draft.subject,
    text: draft.text,
    inReplyTo: draft.inReplyTo ? (await openMail(parts, storeId, draft.inReplyTo)).messageId : undefined,
    attachments: await attachmentsOf(task.workspace, draft.attachments),
  };
  const action = actionOf(relay.smtp, letter, draft.inReplyTo);
  const record = { sender: draft.inReplyTo ? storeId : taskId, key: action.key };
  // A server that is down must not use up an approval, or leave a mail in doubt.
  await checkRelay(relay);

  // Nothing is awaited from here until the mail is on record.
  const earlier = database.prepare(`SELECT confirmed FROM mail_sent WHERE ${RECORD}`).pluck().get(record);
  if (earlier !== undefined) {
    return {
      sent: false,
      why: `That very mail ${earlier ? 'has' : 'may have'} been sent already. It is not repeated.`,
    };
  }
  if (parts.hasEnded(taskId)) throw new AppError('conflict', 'The task has ended, so the mail was not sent.');
  if (stores.find(storeId)?.paused) throw new AppError('conflict', PAUSED);
  const ruling = changes.authorityFor(taskId).decide(action, async () => undefined);
  if (ruling !== 'allow')
    throw new AppError('forbidden', ruling === 'defer' ? 'The mail was not sent.' : ruling.refuse);
  durably(database, () => database.prepare('INSERT INTO mail_sent (sender, key) VALUES (:sender, :key)').run(record));

  const outcome = await transmit(relay, letter);
  if (outcome.status === 'sent') {
    const { refused } = outcome;
    database.prepare(`UPDATE mail_sent SET confirmed = 1 WHERE ${RECORD}`).run(record);
    if (refused.length) changes.recordOutcome(taskId, action, 'failed', `Only for ${refused.join(', ')}: refused.`);
    return { sent: true, refused };
  }
  changes.recordOutcome(taskId, action, outcome.status, outcome.said);
  if (outcome.status === 'unknown') {
    const advice = 'Do not send it again. Say so in your result, so that a person can find out.';
    throw new AppError('unavailable', `Whether the mail left is unknown (${outcome.said}). ${advice}`);
  }
  database.prepare(`DELETE FROM mail_sent WHERE ${RECORD}`).run(record);
  throw new AppError('unavailable', `${relay.smtp} refused the mail, so it was not sent (${outcome.said}).`);
}
