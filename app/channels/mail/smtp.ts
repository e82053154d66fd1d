import { AppError, messageOf } from '../../contract/errors.ts';
import { mailServerOf } from '../hosts.ts';
import { complaintOf } from '../text.ts';

export interface Relay {
  smtp: string;
  user: string;
  password: string;
}

export interface Letter {
  from: string;
  to: string[];
  subject: string;
  text: string;
  inReplyTo?: string;
  attachments: { filename: string; content: Buffer }[];
}

export type Outcome = { status: 'sent'; refused: string[] } | { status: 'failed' | 'unknown'; said: string };

async function transportTo({ smtp, user, password }: Relay) {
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

export async function checkRelay(relay: Relay): Promise<void> {
  await (await transportTo(relay)).verify().catch((error: unknown) => {
    const said = complaintOf(messageOf(error), [relay.password]);
    throw new AppError('unavailable', `${relay.smtp} cannot be used to send (${said}).`);
  });
}

/** Tries once. Only a refusal in words shows that the mail did not leave. */
export async function transmit(relay: Relay, letter: Letter): Promise<Outcome> {
  try {
    const { rejected } = await (await transportTo(relay)).sendMail({ ...letter, references: letter.inReplyTo });
    return { status: 'sent', refused: rejected };
  } catch (error) {
    const status = Object(error).responseCode >= 400 ? 'failed' : 'unknown';
    return { status, said: complaintOf(messageOf(error), [relay.password]) };
  }
}
