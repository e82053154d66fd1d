import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findMarketplace, marketplaceOf, PLATFORMS } from '../../app/marketplaces/marketplaces.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { Desk } from '../support/seller-files.ts';

it.each<[string, string[], string]>([
  ['US', [], 'amazon-us'],
  ['Germany', [], 'amazon-de'],
  ['www.amazon.co.uk', ['noon-ae'], 'amazon-uk'],
  ['沙特阿拉伯', ['noon-ae'], 'noon-sa'],
  ['SA', ['noon-sa', 'amazon-ae'], 'noon-sa'],
  ['SA', ['noon-sa', 'amazon-sa'], 'amazon-sa'],
  ['KW', [], 'noon-kw'],
  ['tmall', [], 'qianniu-cn'],
  ['noon', ['noon-eg'], 'noon-eg'],
  ['chf', [], 'shop-chf'],
  ['US', ['shop-usd'], 'shop-usd'],
])('reads %s with the accounts %j as %s', (name, accounts, code) => {
  expect(marketplaceOf(name, accounts).code).toBe(code);
});

it('guesses at no name that is unknown or could mean several', () => {
  expect(['Narnia', 'walmart-us', 'amazon', ''].flatMap((name) => findMarketplace(name) ?? [])).toEqual([]);
  expect(() => marketplaceOf('noon')).toThrow('noon-ae, noon-sa');
});

it('takes a file of no known layout for no platform’s', async () => {
  const desk = new Desk({ 'ads.csv': 'Campaign,Country,Currency,Clicks,Spend,Sales\nA,SA,SAR,3,1.50,0' });
  expect(await desk.run('describeFile', { file: 'ads.csv' })).toMatchObject({ marketplaces: [] });
  await expect(desk.run('auditAds', { file: 'ads.csv' })).rejects.toThrow('--marketplace');
  for (const marketplace of ['noon-sa', 'shop-sar']) {
    expect(await desk.run('auditAds', { file: 'ads.csv', marketplace, formats: [] })).toMatchObject({ marketplace });
  }
});

it('names a platform in no code outside its own folder, but for the one example that help texts give', () => {
  const app = join(productRoot, 'app');
  const files = readdirSync(app, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /^(?!practice\/|marketplaces\/registry).*\.(tsx?|py|js)$/.test(path),
  );
  const ownWords: Record<string, string> = {
    amazon: '|asin=|Seller Central|Portfolio ID|Search Term Report|Error Summary|product targeting',
  };
  const named = files.flatMap((path) => {
    const code = readFileSync(join(app, path), 'utf8').replace(/^\s*(\/?\*|\/\/|#).*|amazon-DE/gm, '');
    return PLATFORMS.filter(({ id }) => id !== 'shop' && !path.startsWith(`marketplaces/${id}/`))
      .filter(({ id }) => new RegExp(`\\b${id}\\b${ownWords[id] ?? ''}`, 'i').test(code))
      .map(({ id }) => `${path} names ${id}`);
  });
  expect(named).toEqual([]);
});
