import { z } from 'zod';
import { AppError } from '../../../contract/errors.ts';
import { CLIENT_ID, CLIENT_SECRET } from '../../apis/credentials.ts';
import { failedAs, WholeId } from '../../apis/replies.ts';
import type { Api, ApiService, Place } from '../../apis/service.ts';
import type { Region } from '../../region.ts';
import { areasOf, zoneOf } from '../areas.ts';
import { REFRESH_TOKEN, RETURN_URL, signIn } from './access.ts';
import { adWriter } from './ad-changes.ts';
import { ADS_LIMIT, type Kind, settingsOf } from './ad-items.ts';
import { adSource } from './ad-reports.ts';
import { bulkExportOf } from './bulk-export.ts';
import { say } from './messages.ts';

const Profiles = z.array(
  z.object({
    profileId: WholeId,
    countryCode: z.string(),
    timezone: z.string().optional(),
    accountInfo: z.object({ id: z.string(), type: z.string(), name: z.string() }).partial().default({}),
  }),
);

const LISTS: Record<string, Kind[]> = {
  campaigns: ['campaign'],
  ad_groups: ['ad_group'],
  keywords: ['keyword'],
  targets: ['target'],
  product_ads: ['product_ad'],
  negatives: ['negative_keyword', 'campaign_negative_keyword', 'negative_target'],
};

async function profilesIn(api: Api, area: string, regions: Region[]): Promise<Place[]> {
  const host = `advertising-api${area === 'na' ? '' : `-${area}`}.amazon.com`;
  const profiles = await api.read({ method: 'GET', host, path: '/v2/profiles', limit: ADS_LIMIT }, Profiles);
  return profiles.flatMap(({ profileId: id, countryCode, timezone, accountInfo }) => {
    const region = regions.find(({ country }) => country === countryCode.replace('GB', 'UK'));
    // An agency's profile is for Amazon DSP, and has no sponsored ads.
    if (!region || accountInfo.type === 'agency') return [];
    const { id: account = id, name: accountName = account } = accountInfo;
    return {
      country: region.country,
      currency: region.currency,
      account,
      accountName,
      lacksSellerId: accountInfo.type !== 'seller' || !accountInfo.id,
      host,
      id,
      zone: timezone ?? zoneOf(region),
    };
  });
}

export const ads: ApiService = {
  id: 'amazon-ads',
  name: 'Amazon Ads API',
  gives: say.adsGives(),
  steps: [say.adsProfile(), say.adsApply(), say.adsReturn(), say.adsConsent()],
  fields: [
    CLIENT_ID,
    CLIENT_SECRET,
    { name: 'landedOn', label: say.landedOn(), isSecret: true, isOptional: true },
    { ...REFRESH_TOKEN, label: say.ownRefreshToken(), isOptional: true },
    { name: 'profileId', label: say.profileId(), isSecret: false, isOptional: true },
    { name: 'sellerId', label: say.sellerId(), isSecret: false, isOptional: true },
  ],
  consentUrl: `https://www.amazon.com/ap/oa?client_id={clientId}&scope=advertising::campaign_management&response_type=code&redirect_uri=${RETURN_URL}`,
  expiring: { field: REFRESH_TOKEN.name, days: 365 },
  backOffice: ({ host }) => `https://advertising.${host}`,

  signIn,
  lasting: ({ landedOn: _used, ...kept }, refreshToken) => ({
    ...kept,
    refreshToken: kept.refreshToken ?? refreshToken,
  }),
  headers: (token, { clientId = '' }) => ({
    authorization: `Bearer ${token}`,
    'amazon-advertising-api-clientid': clientId,
  }),

  /** One sign-in can open many companies' accounts, as an agency's does, and a store must get only its own. */
  async identify(api, { profileId, sellerId }, regions) {
    const found = new Map<string, Place>();
    for (const [at, area] of areasOf(regions).entries()) {
      const places = await profilesIn(api, area, regions).catch((error: unknown) => {
        if (at && failedAs(error, 'credentials', 'denied')) return [];
        throw error;
      });
      for (const place of places) if (!found.has(place.id)) found.set(place.id, place);
    }
    const all = [...found.values()];
    const ofSeller = all.filter(({ account }) => account === sellerId);
    const chosen = profileId ? all.filter(({ id }) => id === profileId) : ofSeller.length ? ofSeller : all;
    const differing = (key: keyof Place): number => new Set(chosen.map((place) => place[key])).size;
    if (differing('country') === chosen.length && (differing('account') <= 1 || differing('accountName') === 1))
      return chosen.map((place) =>
        sellerId && place.account !== sellerId ? { ...place, notOfSeller: sellerId } : place,
      );
    const profiles = chosen
      .slice(0, 30)
      .map(({ id, accountName, country }) => api.quote([`${id} (${accountName}, ${country})`]));
    throw new AppError('invalid', say.severalAccounts({ profiles }));
  },

  writer: adWriter,
  sources: { ads: adSource },
  exportAds: bulkExportOf,
  lists: Object.fromEntries(
    Object.entries(LISTS).map(([name, kinds]) => [name, (api, place, ids) => settingsOf(api, place, kinds, ids)]),
  ),
};
