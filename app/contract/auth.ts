import { z } from 'zod';
import { Expected } from './expected.ts';
import { Id, Instant, Name, operation } from './operation.ts';

export const Role = z.enum(['admin', 'member']);
const Password = z.string().min(8).max(1000);

export const User = z.object({
  id: z.string(),
  name: z.string(),
  role: Role,
  /** The ids of the stores that a member may use. An admin may use all. */
  stores: z.array(z.string()),
});
export type User = z.infer<typeof User>;

/** Who is asking, as of this request. Another agent's token is `delegated`: see delegation.ts. */
export type Caller = User & { delegated?: true };

/** Whoever did something, as it is recorded. */
export type Person = Pick<Caller, 'id' | 'name'>;

/** The server itself. */
export const OWNER: Caller = { id: 'owner', name: 'owner', role: 'admin', stores: [] };

/** The one rule for store limits. */
export function mayUse(caller: Caller, storeId: string): boolean {
  return caller.role === 'admin' || caller.stores.includes(storeId);
}

/** A browser sends a cookie to every port of a host, so the cookie counts only together with its `proof`. */
const SignedIn = User.extend({ proof: z.string().describe('Add it to the query of every later request') });

export function withProof(path: string, proof: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}proof=${encodeURIComponent(proof)}`;
}

export const ApiToken = z.object({
  id: z.string(),
  name: z.string(),
  user: z.string(),
  createdAt: Instant,
  lastUsedAt: Instant.nullable(),
  stores: z.array(z.string()).nullable().describe('Null for a token with all its holder’s rights'),
});
export type ApiToken = z.infer<typeof ApiToken>;

export const authOperations = {
  describeLink: operation({
    method: 'POST',
    path: '/auth/link/describe',
    summary: 'Whose one-time link (`/link#<code>`) this is, and whether it must set a password',
    access: 'public',
    input: z.object({ code: Id }),
    output: z.object({ name: z.string(), needsPassword: z.boolean() }),
  }),
  redeemLink: operation({
    method: 'POST',
    path: '/auth/link',
    summary: 'Sign in with a one-time link',
    access: 'public',
    input: z.object({ code: Id, password: Password.optional() }),
    output: SignedIn,
  }),
  signIn: operation({
    method: 'POST',
    path: '/auth/sign-in',
    summary: 'Sign in with a password',
    access: 'public',
    input: z.object({ name: Name, password: z.string().max(1000) }),
    output: SignedIn,
  }),
  signOut: operation({
    method: 'POST',
    path: '/auth/sign-out',
    summary: 'End this sign-in',
    access: 'member',
  }),
  whoAmI: operation({
    method: 'GET',
    path: '/me',
    summary: 'The caller',
    access: 'member',
    output: User,
  }),
  changePassword: operation({
    method: 'POST',
    path: '/me/password',
    summary: 'Change your password, ending your other sign-ins',
    access: 'member',
    input: z.object({ current: z.string().max(1000), password: Password }),
  }),
  listUsers: operation({
    method: 'GET',
    path: '/users',
    summary: 'The team',
    access: 'admin',
    output: z.array(User),
  }),
  addUser: operation({
    method: 'POST',
    path: '/users',
    summary: 'Add a person; the link sets their password',
    access: 'admin',
    input: z.object({ name: Name, role: Role, stores: z.array(Id).max(1000).default([]) }),
    output: z.object({ user: User, link: z.string() }),
  }),
  editUser: operation({
    method: 'PATCH',
    path: '/users/:user',
    summary: 'Change a person’s role or stores',
    access: 'admin',
    input: z.object({ user: Id, role: Role.optional(), stores: z.array(Id).max(1000).optional(), expected: Expected }),
    output: User,
  }),
  removeUser: operation({
    method: 'DELETE',
    path: '/users/:user',
    summary: 'Remove a person with their sign-ins and tokens',
    access: 'admin',
    input: z.object({ user: Id }),
  }),
  createLink: operation({
    method: 'POST',
    path: '/users/:user/link',
    summary: 'A one-time sign-in link, which can also reset the password',
    access: 'admin',
    input: z.object({ user: Id, resetPassword: z.boolean().default(false) }),
    output: z.object({ link: z.string() }),
  }),
  listTokens: operation({
    method: 'GET',
    path: '/tokens',
    summary: 'Your API tokens; for an admin, everyone’s',
    access: 'member',
    output: z.array(ApiToken),
  }),
  createToken: operation({
    method: 'POST',
    path: '/tokens',
    summary: 'An API token with your rights; its value is shown once',
    access: 'member',
    input: z.object({
      name: Name,
      stores: z
        .array(Id)
        .max(1000)
        .optional()
        .describe('For another agent: it can give these stores tasks and follow them, and never approve'),
    }),
    output: ApiToken.extend({ value: z.string() }),
  }),
  revokeToken: operation({
    method: 'DELETE',
    path: '/tokens/:id',
    summary: 'Revoke an API token',
    access: 'member',
    input: z.object({ id: Id }),
  }),
};
