import { AppError } from '../../../contract/errors.ts';
import { CLIENT_ID, CLIENT_SECRET, required } from '../../apis/credentials.ts';
import type { ApiService, CredentialField, Credentials } from '../../apis/service.ts';
import { say } from './messages.ts';

export const REFRESH_TOKEN: CredentialField = {
  name: 'refreshToken',
  label: say.refreshToken(),
  isSecret: true,
  isOptional: false,
};
export const RETURN_URL = 'https://amazon.com';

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
