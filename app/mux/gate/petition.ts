import { hash } from 'node:crypto';
import type { Action } from '../../contract/actions.ts';
import { messageOf } from '../../contract/errors.ts';
import { log } from '../../platform/log.ts';
import { pictureOf } from '../pages/picture.ts';
import type { Station } from '../station.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tenant } from '../tenant.ts';
import type { Ruling } from '../types.ts';
import { trailOf } from './trail.ts';

export type Petition = Pick<Action, 'kind' | 'summary' | 'values'> &
  Partial<Pick<Action, 'canDefer' | 'request' | 'follows' | 'files' | 'scripted'>> & {
    /** What else tells this action from others like it, such as its row. */
    target?: string;
  };

/** Puts an action before the task's authority. If that fails, the answer is no. */
export function petition(
  station: Station,
  tenant: Tenant,
  tab: Tab | undefined,
  asked: Petition,
): { ruling: Ruling; key: string } {
  const { target = '', files = tab ? trailOf(tab).files : [], ...rest } = asked;
  const { account = null, marketplace = null } = tab?.site ?? {};
  const page = tab?.url ?? '';
  const identity = [
    rest.summary,
    rest.request ? '' : page.replace(/[?#].*/s, ''),
    account,
    marketplace,
    target,
    rest.values,
    files,
  ];
  const key = hash('sha256', JSON.stringify(identity));
  const plain: Action = {
    canDefer: false,
    scripted: false,
    request: null,
    follows: null,
    ...rest,
    key,
    page,
    account,
    marketplace,
    files,
  };
  const { redact } = station.rules();
  const action: Action = JSON.parse(JSON.stringify(plain), (_, value: unknown) =>
    typeof value === 'string' ? redact(value) : value,
  );
  const picture = async (): ReturnType<typeof pictureOf> => tab && pictureOf(station, tenant, tab);
  try {
    return {
      key,
      ruling: tenant.ended ? { refuse: 'This task has ended.' } : tenant.request.authority.decide(action, picture),
    };
  } catch (error) {
    log.error(error);
    return { key, ruling: { refuse: `shopmux could not record this action, so it was not done: ${messageOf(error)}` } };
  }
}
