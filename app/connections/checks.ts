import type { NewConnection } from '../contract/connections.ts';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import type { Access } from '../marketplaces/apis/client.ts';
import { required } from '../marketplaces/apis/credentials.ts';
import type { Api, ApiService, Credentials } from '../marketplaces/apis/service.ts';
import type { KnownService } from '../marketplaces/loaded.ts';
import { isSameRegion, type Marketplace, marketplaceOf, MARKETPLACES } from '../marketplaces/marketplaces.ts';
import { isLoopback } from '../platform/outbound.ts';
import { say } from './messages.ts';
import type { ConnectedPlace } from './records.ts';

function originOf(endpoint: string): string {
  const { origin, href, protocol, hostname } = new URL(endpoint);
  if (href === `${origin}/` && (protocol === 'https:' || isLoopback(hostname))) return origin;
  throw new AppError('invalid', say.unsafeEndpoint());
}

/** Keeps only the service's own fields. */
export function accessIn(service: ApiService, { credentials: given, endpoint }: NewConnection): Access {
  const credentials: Credentials = {};
  for (const field of service.fields) {
    const { name, label, isOptional, withEndpoint } = field;
    const value = (credentials[name] = given[name] || (endpoint && withEndpoint));
    if (!isOptional) required(credentials, field);
    if (value && !/^[!-~]+$/.test(value)) throw new AppError('invalid', say.oddCredential({ name, label }));
  }
  return { credentials, endpoint: endpoint ? originOf(endpoint) : null };
}

/** Asks the service what the credentials open. With `wanted`, only in that marketplace. */
export async function placesOpenedBy(
  api: Api,
  service: KnownService,
  credentials: Credentials,
  { accounts }: Store,
  wanted: string | undefined,
): Promise<ConnectedPlace[]> {
  const all = MARKETPLACES.filter(({ platform }) => platform === service.platform);
  const only = wanted ? marketplaceOf(wanted, [service.platform.id]) : undefined;
  if (only && !all.includes(only))
    throw new AppError('invalid', say.otherPlatform({ service: service.name, marketplace: only.code }));
  const isOwn = ({ code }: Marketplace): number => Number(accounts.includes(code));
  const regions = only ? [only] : all.toSorted((a, b) => isOwn(b) - isOwn(a));
  const found = await service.identify(api, credentials, regions);
  const places = found.flatMap((place) => {
    const marketplace = regions.find((each) => isSameRegion(each, place));
    return marketplace ? { ...place, marketplace: marketplace.code } : [];
  });
  if (!places.length)
    throw new AppError('invalid', only ? say.opensOther({ marketplace: only.code }) : say.opensNothing());
  return places;
}
