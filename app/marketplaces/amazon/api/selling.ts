import { z } from 'zod';
import { AppError } from '../../../contract/errors.ts';
import { CLIENT_ID, CLIENT_SECRET, required } from '../../apis/credentials.ts';
import { failedAs, hasStatus, wordsIn } from '../../apis/replies.ts';
import type { Api, ApiService, CredentialField, Place } from '../../apis/service.ts';
import type { Region } from '../../region.ts';
import { areasOf, zoneOf } from '../areas.ts';
import { REFRESH_TOKEN, signIn } from './access.ts';
import { listingOf, listingWriter, listListings } from './listings.ts';
import { say } from './messages.ts';
import { reportSources } from './reports.ts';

const SELLER_ID: CredentialField = { name: 'sellerId', label: say.sellerId(), isSecret: false, isOptional: false };

const Participations = z.object({
  payload: z.array(
    z.object({
      marketplace: z.object({ id: z.string() }),
      participation: z.object({ isParticipating: z.boolean() }),
      storeName: z.string().optional(),
    }),
  ),
});

async function placesIn(api: Api, area: string, account: string, regions: Region[]): Promise<Place[]> {
  const host = `sellingpartnerapi-${area}.amazon.com`;
  const limit = { name: 'getMarketplaceParticipations', perSecond: 0.016, burst: 15 };
  const { payload } = await api.read(
    { method: 'GET', host, path: '/sellers/v1/marketplaceParticipations', limit },
    Participations,
  );
  // The list also has Amazon Pay and the channels that Amazon only ships for.
  return payload.flatMap(({ marketplace: { id }, participation, storeName = account }) => {
    const region = regions.find((each) => each.id === id);
    if (!region || !participation.isParticipating) return [];
    return {
      country: region.country,
      currency: region.currency,
      account,
      accountName: storeName,
      host,
      id,
      storefront: region.host,
      zone: zoneOf(region),
    };
  });
}

/** No call says whose a token is. A listing that does not exist is "not found" only under the token's own seller. */
async function requireOwnSeller(api: Api, place: Place): Promise<void> {
  await listingOf(api, place, 'shopmux-connection-check').catch((error: unknown) => {
    throw failedAs(error, 'denied', 'refused')
      ? new AppError('invalid', say.wrongSeller({ seller: place.account }))
      : error;
  });
}

export const selling: ApiService = {
  id: 'amazon',
  name: 'Amazon Selling Partner API',
  gives: say.sellingGives(),
  steps: [say.sellingRegister(), say.sellingApp(), say.sellingSecret(), say.sellingAuthorize(), say.sellingSellerId()],
  fields: [CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, SELLER_ID],
  expiring: { field: CLIENT_SECRET.name, days: 180 },
  backOffice: ({ host }) => `https://sellercentral.${host}`,

  signIn,
  headers: (token) => ({
    'x-amz-access-token': token,
    'x-amz-date': new Date().toISOString().replace(/[-:]|\.\d+/g, ''),
  }),
  inspect: ({ status, headers, body }) => ({
    allowance: { perSecond: Number(headers['x-amzn-ratelimit-limit']) },
    failure: status === 403 && /secret token|revoked/i.test(wordsIn(body).join()) ? 'credentials' : undefined,
  }),

  /** A token opens one area, and the others deny it. */
  async identify(api, credentials, regions) {
    const account = required(credentials, SELLER_ID);
    let denial: unknown;
    for (const area of areasOf(regions)) {
      try {
        const places = await placesIn(api, area, account, regions);
        if (places[0]) await requireOwnSeller(api, places[0]);
        return places;
      } catch (error) {
        if (!failedAs(error, 'denied', 'credentials') || !hasStatus(error, 403)) throw error;
        denial ??= error;
      }
    }
    throw denial;
  },

  writer: listingWriter,
  sources: reportSources,
  lists: { listings: listListings },
};
