import { hash } from 'node:crypto';
import { type Action, NO_DEED } from '../../contract/actions.ts';
import { textOf } from '../../contract/errors.ts';
import { within } from '../../platform/clock.ts';
import { log } from '../../platform/log.ts';
import { say } from '../messages.ts';
import type { Pictures } from '../pages/pictures.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { TabOwner } from '../tabs/owner.ts';
import type { Picture, Ruling } from '../types.ts';

const ANSWER_MS = 10_000;

export type Proposed = Pick<Action, 'kind' | 'summary' | 'values'> &
  Partial<Omit<Action, 'key' | 'page' | 'account' | 'marketplace'>> & {
    /** Equal when the same thing is done again. The account and the files are added here. */
    identity: unknown;
  };

/** Puts an action before its task's authority. With no answer, or a failure, the answer is no. */
export class Authorizer {
  constructor(
    private readonly redact: (text: string) => string,
    private readonly pictures: Pictures,
  ) {}

  async ask(owner: TabOwner, tab: Tab | undefined, proposed: Proposed): Promise<{ ruling: Ruling; key: string }> {
    const { identity, files = [], ...rest } = proposed;
    const { account = null, marketplace = null } = tab?.site ?? {};
    const key = hash('sha256', JSON.stringify([identity, account, marketplace, files]));
    const plain: Action = {
      deed: NO_DEED,
      mayOnlyRead: false,
      afterRefusal: false,
      scripted: false,
      request: null,
      follows: null,
      ...rest,
      key,
      page: tab?.url ?? '',
      pageLoadedAt: tab?.loadedAt,
      account,
      marketplace,
      files,
    };
    const action: Action = JSON.parse(JSON.stringify(plain), (_, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value,
    );
    if (owner.ended) return { key, ruling: { refuse: say.taskEnded() } };
    try {
      const picture = async (): Promise<Picture | undefined> => tab && this.pictures.take(owner, tab);
      const ruling = await within(ANSWER_MS, Promise.resolve(owner.request.authority.decide(action, picture)));
      return { key, ruling: ruling ?? { refuse: say.noDecision({ summary: action.summary }) } };
    } catch (error) {
      log.error(error);
      return {
        key,
        ruling: { refuse: say.notRecorded({ cause: textOf(error) }) },
      };
    }
  }
}
