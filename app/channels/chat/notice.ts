import type { Chat } from '../../contract/channels.ts';
import type { InboxKind } from '../../contract/events.ts';
import type { Reader } from '../../contract/text.ts';
import { sayInChat } from '../messages.ts';
import { clip, readerFor } from '../text.ts';

/** One thing to tell. Its title and lines may come from a page. */
export interface Notice {
  /** An inbox item's own id, and otherwise a new one. */
  id: string;
  kind: InboxKind | 'batch' | 'test';
  at: string;
  store: string | null;
  title: string;
  lines: string[];
  /** Its page in the console. */
  path: string;
  /** For an alert, the id that it has in each store. Its words are made when it leaves. */
  alerts?: string[];
}

export function isInboxItem({ kind }: Notice): boolean {
  return kind !== 'batch' && kind !== 'test';
}

/** Only what shopmux itself wrote: the kind and the link. */
export function withoutContent(notice: Notice): Notice {
  return { ...notice, store: null, title: '', lines: [] };
}

/** The first, and as many more as fit in so many bytes of JSON. */
export function firstWithin(notices: Notice[], bytes: number, base: string): Notice[] {
  let room = bytes;
  return notices.filter((notice, index) => {
    room -= Buffer.byteLength(JSON.stringify(eventOf(notice, base)));
    return index === 0 || room >= 0;
  });
}

/** For a program to read. */
export function eventOf({ id, kind, at, store, title, lines, path }: Notice, base: string): object {
  return { id, kind, at, store, title, text: lines.join('\n'), link: base + path };
}

/** Feishu and DingTalk bots can be told to accept only messages with a keyword. */
const KEYWORD = 'shopmux';
const LINE_BYTES = { alone: 600, together: 150 };
const NAME_BYTES = 90;
const LINES_SHOWN = 6;

/** Gives the signs of mentions, tags, emphasis and links their full-width forms, which no service acts on. */
function withoutMarkup(text: string, bytes: number): string {
  const widened = clip(text.replaceAll('`', ''), bytes).replace(/[@<>[\]*~&\\]|:(?=\/\/)|(?<=\bwww)\./gi, (sign) =>
    String.fromCharCode(sign.charCodeAt(0) + 0xfee0),
  );
  return clip(widened, bytes);
}

/** A notice's lines may come from a page. They are indented, so that none can pass for a heading or a link. */
function blockOf(notice: Notice, reader: Reader, base: string, lineBytes: number): string {
  const { kind, store, title, lines, path } = notice;
  const names = [store, title].flatMap((name) => (name ? withoutMarkup(name, NAME_BYTES) : []));
  const shown = lines
    .slice(0, LINES_SHOWN)
    .map((line) => withoutMarkup(line, lines.length > 1 ? LINE_BYTES.together : lineBytes));
  if (lines.length > LINES_SHOWN) shown.push('…');
  const heading = [sayInChat[kind]().for(reader), ...names].join(' · ');
  return [heading, ...shown.map((line) => `  ${line}`), base + path].join('\n');
}

/**
 * One message of at most so many bytes, and the notices that it deals with. Inbox items that do not fit are counted,
 * with a link to the inbox. A batch has no place there, so batches go first, and one that does not fit stays queued.
 */
export function compose(
  notices: Notice[],
  { language, base, bytes }: { language: Chat['language']; base: string; bytes: number },
): { text: string; told: Notice[] } {
  const [[only], reader] = [notices, readerFor(language)];
  if (only && notices.length === 1) {
    return { text: `${KEYWORD} · ${blockOf(only, reader, base, LINE_BYTES.alone)}`, told: notices };
  }
  const heading = (count: number): string => `${KEYWORD} · ${sayInChat.many({ count }).for(reader)}`;
  const footer = (count: number): string => `${sayInChat.more({ count }).for(reader)} ${base}/`;
  const rank = (notice: Notice): number => (isInboxItem(notice) ? (notice.kind === 'failure' ? 2 : 1) : 0);
  const ranked = notices.toSorted((a, b) => rank(a) - rank(b));
  const blocks: string[] = [];
  let room = bytes - Buffer.byteLength(`${heading(notices.length)}\n\n${footer(notices.length)}`);
  for (const notice of ranked) {
    const block = blockOf(notice, reader, base, LINE_BYTES.together);
    room -= Buffer.byteLength(`\n\n${block}`);
    if (room < 0) break;
    blocks.push(block);
  }
  const counted = ranked.slice(blocks.length).filter(isInboxItem);
  const told = [...ranked.slice(0, blocks.length), ...counted];
  const parts = [heading(told.length), ...blocks, ...(counted.length ? [footer(counted.length)] : [])];
  return { text: parts.join('\n\n'), told };
}
