import { z } from 'zod';
import { Expected } from './expected.ts';
import { say } from './messages.ts';
import { Id, Name, operation } from './operation.ts';
import { rule } from './validation.ts';

const Rate = z.number().min(0);
export const Price = z
  .object({ input: Rate, output: Rate, cacheRead: Rate, cacheWrite: Rate })
  .describe('US dollars per million tokens');
export type Price = z.infer<typeof Price>;

const ProviderFields = z.object({
  name: Name,
  baseUrl: z.url({ protocol: /^https?$/ }).max(2000),
  model: Name,
  /** By model. A model that is not here has an unknown price. */
  prices: z.record(z.string(), Price),
});
const Key = z
  .string()
  .trim()
  .max(4000)
  .regex(/^[!-~]+$/, rule(say.keyLine()));

export const Provider = ProviderFields.extend({ id: z.string(), isDefault: z.boolean() });
export type Provider = z.infer<typeof Provider>;

export const ProviderPreset = z.object({ name: z.string(), baseUrl: z.string(), models: z.array(z.string()) });
export type ProviderPreset = z.infer<typeof ProviderPreset>;

export const providerOperations = {
  listProviders: operation({
    method: 'GET',
    path: '/providers',
    summary: 'The model providers, without their keys',
    access: 'member',
    output: z.array(Provider),
  }),
  listProviderPresets: operation({
    method: 'GET',
    path: '/provider-presets',
    summary: 'Known providers’ addresses and example models',
    access: 'member',
    output: z.array(ProviderPreset),
  }),
  addProvider: operation({
    method: 'POST',
    path: '/providers',
    summary: 'Check a provider with one small request, and save it',
    access: 'admin',
    input: ProviderFields.partial({ prices: true }).extend({ key: Key }),
    output: Provider,
  }),
  editProvider: operation({
    method: 'PATCH',
    path: '/providers/:provider',
    summary: 'Change a provider; a new base URL needs the key again',
    access: 'admin',
    input: ProviderFields.partial().extend({
      provider: Id,
      key: Key.optional(),
      isDefault: z.literal(true).optional(),
      expected: Expected,
    }),
    output: Provider,
  }),
  removeProvider: operation({
    method: 'DELETE',
    path: '/providers/:provider',
    summary: 'Remove a provider',
    access: 'admin',
    input: z.object({ provider: Id }),
  }),
};
