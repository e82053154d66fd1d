import { Readable } from 'node:stream';
import { firstOf, type SpilledList } from '../platform/spill.ts';
import type { Context } from './context.ts';

export const MOST_IN_ANSWER = 1000;
const FIRST_IN_ANSWER = 20;

/** For each list that an answer has only the start of: its length, and the JSON file that has it all. */
type LongLists = Record<string, { count: number; file: string }>;

function* jsonOf(list: SpilledList<unknown>): Generator<Buffer | string> {
  let before = '[';
  for (const page of list.jsonPages()) {
    yield before;
    yield page.subarray(1, -1);
    before = ',\n';
  }
  yield ']\n';
}

/** The lists as an answer gives them: whole, or if long, their first items and `longLists`. task_api.py reads those files. */
export async function listsInAnswer(
  context: Context,
  title: string,
  lists: Record<string, SpilledList<unknown>>,
): Promise<object> {
  const [answer, longLists]: [Record<string, unknown[]>, LongLists] = [{}, {}];
  for (const [name, list] of Object.entries(lists)) {
    const isLong = list.length > MOST_IN_ANSWER;
    answer[name] = firstOf(list, isLong ? FIRST_IN_ANSWER : MOST_IN_ANSWER);
    if (isLong)
      longLists[name] = {
        count: list.length,
        file: await context.save(`${title} ${name}.json`, Readable.from(jsonOf(list))),
      };
  }
  return Object.keys(longLists).length ? { longLists, ...answer } : answer;
}
