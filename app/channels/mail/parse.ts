import type { Address } from 'postal-mime';
import { AppError, textOf } from '../../contract/errors.ts';
import { say } from '../messages.ts';

export interface ParsedMail {
  to: string[];
  replyTo: string[];
  messageId: string | undefined;
  text: string;
  /** What the HTML part shows, without its styles. */
  shown: string;
  attachments: { name: string; content: Buffer }[];
}

const MAX_HTML_CHARACTERS = 2_000_000;
const MAX_HTML_TAGS = 30_000;
const MAX_HTML_DEPTH = 200;

function addressesOf(list: Address[]): string[] {
  return list.flatMap((each) => each.group ?? each).map(({ address }) => address);
}

/** The time to read HTML grows with the square of its unclosed tags, and the whole server waits meanwhile. */
function startOf(html: string): string {
  const start = html.slice(0, MAX_HTML_CHARACTERS).split('<', MAX_HTML_TAGS).join('<');
  return start.length < html.length ? `${start}<p>[Cut short.]` : start;
}

export async function parseMail(source: Buffer): Promise<ParsedMail> {
  const [{ default: PostalMime }, { convert }, { default: iconv }] = await Promise.all([
    import('postal-mime'),
    import('html-to-text'),
    import('iconv-lite'),
  ]);
  // Node 20 decodes Windows-1252 as Latin-1, which turns the euro sign, dashes and curly quotes into control codes.
  const mended = (text = ''): string =>
    text.replace(/[\x80-\x9f]+/g, (codes) => iconv.decode(Buffer.from(codes, 'latin1'), 'windows-1252'));
  const mail = await PostalMime.parse(source).catch((error: unknown) => {
    throw new AppError('invalid', say.undecodable({ cause: textOf(error) }));
  });
  const shown = convert(mended(startOf(mail.html ?? '')), {
    wordwrap: false,
    limits: { maxDepth: MAX_HTML_DEPTH },
    selectors: [
      { selector: 'img', format: 'skip' },
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'block' })),
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ],
  });
  return {
    to: addressesOf([...(mail.to ?? []), ...(mail.cc ?? [])]),
    replyTo: addressesOf(mail.replyTo ?? []),
    messageId: mail.messageId,
    text: mended(mail.text).trim() || shown,
    shown,
    attachments: mail.attachments.map(({ filename, content }) => ({
      name: mended(filename ?? 'attachment'),
      content: Buffer.from(content as ArrayBuffer),
    })),
  };
}

/** Six digits on a line of their own or, failing that, the only six digits that stand alone. */
export function codeIn(subject: string, { shown, text }: ParsedMail): string | undefined {
  const words = `${subject}\n${shown || text}`.replace(/https?:\/\/\S+/g, '');
  const [codes] = [/(?<=^\s{0,20})\d{6}(?=\s{0,20}$)/gm, /(?<![\w#+-]|\d[.,])\d{6}(?![\w-]|[.,]\d)/g]
    .map((shape) => [...new Set(words.match(shape))])
    .filter(({ length }) => length);
  return codes?.length === 1 ? codes[0] : undefined;
}
