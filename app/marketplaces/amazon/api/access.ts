import { AppError } from '../../../contract/errors.ts';
import { CLIENT_ID, CLIENT_SECRET, required } from '../../apis/credentials.ts';
import type { ApiService, CredentialField, Credentials } from '../../apis/service.ts';
import type { Region } from '../../region.ts';
import { say } from './messages.ts';

export const REFRESH_TOKEN: CredentialField = {
  name: 'refreshToken',
  label: say.refreshToken(),
  isSecret: true,
  isOptional: false,
};
export const RETURN_URL = 'https://amazon.com';

/** Amazon serves each country from one of three areas. Its days follow these clocks. */
const ZONES_BY_AREA: Record<string, Record<string, string>> = {
  na: { US: 'America/Los_Angeles', CA: 'America/Los_Angeles', MX: 'America/Los_Angeles', BR: 'America/Sao_Paulo' },
  eu: {
    ...Object.fromEntries(['DE', 'FR', 'IT', 'ES', 'NL', 'BE', 'SE', 'PL'].map((country) => [country, 'Europe/Paris'])),
    UK: 'Europe/London',
    IE: 'Europe/Dublin',
    TR: 'Europe/Istanbul',
    AE: 'Asia/Dubai',
    SA: 'Asia/Riyadh',
    EG: 'Africa/Cairo',
    ZA: 'Africa/Johannesburg',
    IN: 'Asia/Kolkata',
  },
  fe: { JP: 'Asia/Tokyo', AU: 'Australia/Sydney', SG: 'Asia/Singapore' },
};

function areaOf({ country }: Region): string {
  return Object.keys(ZONES_BY_AREA).find((area) => country! in ZONES_BY_AREA[area]!)!;
}

export function zoneOf(region: Region): string {
  return ZONES_BY_AREA[areaOf(region)]![region.country!]!;
}

export function areasOf(regions: Region[]): string[] {
  return [...new Set(regions.map(areaOf))];
}

function grantOf(credentials: Credentials): Record<string, string> {
  const { refreshToken, landedOn } = credentials;
  if (refreshToken || !landedOn)
    return { grant_type: 'refresh_token', refresh_token: required(credentials, REFRESH_TOKEN) };
  const code = URL.parse(landedOn)?.searchParams.get('code');
  if (!code) throw new AppError('invalid', say.noCode());
  return { grant_type: 'authorization_code', code, redirect_uri: RETURN_URL };
}

/** Login with Amazon, which both APIs use. */
export function signIn(credentials: Credentials): ReturnType<ApiService['signIn']> {
  const client = { client_id: required(credentials, CLIENT_ID), client_secret: required(credentials, CLIENT_SECRET) };
  return { host: 'api.amazon.com', path: '/auth/o2/token', form: { ...grantOf(credentials), ...client } };
}
