import { defineMessages, joined, type Message, sentences, type Text, worded } from '../contract/text.ts';

const say = defineMessages('script', {
  failure: ['{explained}', '{explained}', '{said}'],
  atLine: ['It stopped at line {line} of the script.', '脚本在第 {line} 行停止。'],
  NotFound: ['The page does not have something that it looked for.', '页面上没有它要找的内容。'],
  NotReady: ['The page did not become ready in time.', '页面没有及时准备好。'],
  Stale: ['The page changed while it was being used.', '操作过程中页面发生了变化。'],
  DialogOpen: ['A dialog of the page was in the way.', '页面上有对话框挡住了操作。'],
  Refused: ['A safeguard refused one of its actions.', '有一项操作被安全规则拦截。'],
  HelperError: ['One of its actions on the page did not work.', '有一项页面操作没有成功。'],
  SyntaxError: ['That line is not written correctly.', '这一行的写法有误。'],
  fault: ['The script itself has a fault.', '脚本本身有错误。'],
  lookedFor: ['It was “{name}”.', '要找的是“{name}”。'],
  mayBeSignedOut: [
    'The store may be signed out: check its password, or sign in for it.',
    '店铺可能没有登录成功，请检查密码，或手动登录一次。',
  ],
  checkFailed: ['A check failed. It expected that {expected}.', '检查未通过，应满足：{expected}。'],
});

/** The message behind words that a script printed, or else the words. */
type Recall = (words: string) => Text;

const FRAMES = /^(?:Traceback \(most recent call last\):\n)?(?: {2}File "<script>", line (\d+).*\n(?: {4}.*\n)*)+/gm;
const RAISED = /^(?:[\w.]+\.)?(\w+)(?:: ([^]*))?/;
const KINDS = new Map([
  ...(['NotFound', 'NotReady', 'Stale', 'DialogOpen', 'Refused', 'HelperError', 'SyntaxError'] as const).map(
    (kind) => [kind as string, say[kind]] as const,
  ),
  ['WrongKind', say.NotFound],
  ['PageChanged', say.Stale],
  ['TimeoutError', say.NotReady],
  ['IndentationError', say.SyntaxError],
]);
/** A line that raises says something in its author's words. Python's own errors speak to programmers. */
const RAISES = /\b(?:raise|assert)\b.*\n(?: +[~^]+\n)?$/;

/** A helper that misses its target says what the page shows instead. */
const MISSED_AT_SIGN_IN = /^[\w.]*NotFound: [^]*(sign[- ]?in|log[- ]?in|password|登录)/i;

function causeOf(frames: string, raised: string, recall: Recall): Text {
  const [, kind = '', words = ''] = RAISED.exec(raised) ?? [];
  const known = recall(words);
  if (typeof known !== 'string') return known;
  const expected = kind === 'CheckFailed' && /^It is not true that ([^]*)\.$/.exec(words)?.[1];
  if (expected) return say.checkFailed({ expected: recall(expected) });
  const name = kind === 'NotFound' && /["'](.{1,100}?)["']/.exec(words)?.[1];
  if (name) return sentences([say.NotFound(), say.lookedFor({ name })]);
  return KINDS.get(kind)?.() ?? ((RAISES.test(frames) && words) || say.fault());
}

/** Why a script stopped, from what it wrote to stderr. Programs get all of that. */
export function scriptFailure(said: string, recall: Recall): Text {
  const frames = [...said.matchAll(FRAMES)].at(-1);
  if (!frames) return recall(said.replace(/^\[shopmux\] /, ''));
  const raised = said.slice(frames.index + frames[0].length).replace(/\n\[shopmux\] [^]*/, '');
  const explained = sentences([
    say.atLine({ line: frames[1]! }),
    causeOf(frames[0], raised.trim(), recall),
    MISSED_AT_SIGN_IN.test(raised) && say.mayBeSignedOut(),
  ]);
  return say.failure({ explained, said });
}

/** A step's output, in which a person gets the line where Python stopped in place of its frames. */
export function withoutTracebacks(output: string): Text {
  if (output.search(FRAMES) < 0) return output;
  return worded((reader) =>
    reader === 'program'
      ? output
      : output.replace(FRAMES, (_, line: string) => `${say.atLine({ line }).for(reader)}\n`),
  );
}

/** What a script printed. A line that is exactly a message of this task can be shown in either language. */
export function printedText(printed: string, recall: Recall): Text {
  const parts: (string | Message)[] = [''];
  for (const piece of printed.split(/(\n)/)) {
    const text = recall(piece);
    if (typeof text === 'string') parts.push(String(parts.pop()) + text);
    else parts.push(text, '');
  }
  return parts.length === 1 ? printed : joined(parts);
}
