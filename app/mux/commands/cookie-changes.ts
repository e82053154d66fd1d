import type { Action, Field } from '../../contract/actions.ts';
import { isParams, type Params } from '../wire/protocol.ts';

const SETTING = { kind: 'cookies', summary: 'Set cookies' } as const;
const CLEARING = { kind: 'consequential', summary: 'Clear cookies, which may sign the store out' } as const;

export const COOKIE_CHANGES = new Map<string, Pick<Action, 'kind' | 'summary'>>([
  ['Network.setCookie', SETTING],
  ['Network.setCookies', SETTING],
  ['Storage.setCookies', SETTING],
  ['Network.deleteCookies', CLEARING],
  ['Network.clearBrowserCookies', CLEARING],
  ['Storage.clearCookies', CLEARING],
]);

/** Each cookie's name and site. Its value is not for a card. */
export function cookiesIn(params: Params): Field[] {
  const cookies = Array.isArray(params.cookies) ? params.cookies.filter(isParams) : params.name ? [params] : [];
  return cookies.map(({ name, domain, url }) => ({ name: String(name), value: String(domain ?? url) }));
}
