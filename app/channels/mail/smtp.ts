import { AppError, messageOf } from '../../contract/errors.ts';
import { systemFailureOf } from '../../contract/system-failures.ts';
import { mailServerOf } from '../hosts.ts';
import { say } from '../messages.ts';
import { complaintOf } from '../text.ts';

export interface SmtpAccount {
  smtp: string;
  user: string;
  password: string;
}

export interface OutgoingMail {
  from: string;
  to: string[];
  subject: string;
  text: string;
  inReplyTo?: string;
  attachments: { filename: string; content: Buffer }[];
}

export type SmtpOutcome = { status: 'sent'; refused: string[] } | { status: 'failed' | 'unknown'; said: string };

async function transportTo({ smtp, user, password }: SmtpAccount) {
  const { createTransport } = await import('nodemailer');
  const { startTls, ...server } = mailServerOf(smtp);
  return createTransport({
    ...server,
    requireTLS: startTls,
    ignoreTLS: !startTls,
    auth: { user, pass: password },
    connectionTimeout: 20_000,
    socketTimeout: 120_000,
  });
}

export async function checkSmtp(account: SmtpAccount): Promise<void> {
  await (await transportTo(account)).verify().catch((error: unknown) => {
    const said = complaintOf(messageOf(error), [account.password]);
    throw new AppError('unavailable', say.smtpUnusable({ smtp: account.smtp, said: systemFailureOf(error, said) }));
  });
}

/** Tries once. Only a refusal in words shows that the mail did not leave. */
export async function transmit(account: SmtpAccount, mail: OutgoingMail): Promise<SmtpOutcome> {
  try {
    const { rejected } = await (await transportTo(account)).sendMail({ ...mail, references: mail.inReplyTo });
    return { status: 'sent', refused: rejected };
  } catch (error) {
    const status = Object(error).responseCode >= 400 ? 'failed' : 'unknown';
    return { status, said: complaintOf(messageOf(error), [account.password]) };
  }
}
