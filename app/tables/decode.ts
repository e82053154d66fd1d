import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { AppError } from '../contract/errors.ts';

const ENCODINGS = ['utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'utf-16-be', 'cp1252', 'cp932', 'gb18030'];
const NEXT_STEP = 'Name its encoding with --encoding, such as utf-8, utf-16le, windows-1252, cp932 or gb18030.';

function detect(bytes: Buffer): string | null {
  // Long runs of ASCII would outvote, or push out of the detector's reach, the few bytes that tell encodings apart.
  const telling = bytes.toString('latin1').replace(/([\t\n\r -~]{8})[\t\n\r -~]+/g, '$1');
  const options = { includeEncodings: ENCODINGS, noMatchEncoding: 'cp932' };
  return chardet.detect(Buffer.from(telling, 'latin1'), options).encoding?.replace(/-sig$/i, '') ?? null;
}

export function decode(bytes: Buffer, given?: string): { text: string; warnings: string[] } {
  const encoding = given ?? detect(bytes);
  if (!encoding)
    throw new AppError('invalid', `The file is neither text, a workbook nor a zip. If it is text: ${NEXT_STEP}`);
  if (!iconv.encodingExists(encoding)) throw new AppError('invalid', `"${given}" is not an encoding. ${NEXT_STEP}`);
  const text = iconv.decode(bytes, encoding);
  const broken = bytes.includes('\uFFFD') ? -1 : text.indexOf('\uFFFD');
  if (broken >= 0) {
    const line = text.slice(0, broken).split('\n').length;
    throw new AppError('invalid', `Line ${line} is not valid ${encoding}. ${NEXT_STEP}`);
  }
  if (!given && bytes.includes('\n') && !text.includes('\n'))
    throw new AppError('invalid', `The file does not read as ${encoding}. ${NEXT_STEP}`);
  const first = given || /^utf/i.test(encoding) ? -1 : text.search(/\P{ASCII}/u);
  const example =
    first < 0 ? undefined : /\w*\P{ASCII}[^\s,;]*/u.exec(text.slice(Math.max(0, first - 10), first + 15))?.[0];
  const guess = `The encoding was taken to be ${encoding}. If "${example}" looks wrong, name another with --encoding.`;
  return { text, warnings: example ? [guess] : [] };
}
