import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PINNED_ENGINE } from '../../app/engine/runtime.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { matches, parsePattern } from '../../app/policy/patterns.ts';
import { readBuild } from '../../app/skills/build-record.ts';
import { pagesIn, faultIn, incompatibility, siteRulesIn } from '../../app/skills/formats.ts';
import { digestOf, MANIFEST, manifestOf, readBundled, readFolder, SYNCED_TREES } from '../../app/skills/trees.ts';

const files = readBundled(productRoot);
const pages = [...files].filter(([path]) => path.endsWith('.md')).map(([path, text]) => [path, String(text)] as const);

it.each(['skills', ...Object.values(SYNCED_TREES)])(
  'lists every file of %s in its manifest (npm run manifests)',
  (tree) => {
    expect(readFileSync(join(productRoot, tree, MANIFEST), 'utf8')).toBe(manifestOf(join(productRoot, tree)));
  },
);

it('never changes the frozen tree', () => {
  const frozen = join(productRoot, 'skills');
  expect(readdirSync(frozen, { recursive: true, encoding: 'utf8' }).sort()).toEqual([
    'DEPRECATED.md',
    'MANIFEST.txt',
    'browser-use',
    'browser-use/SKILL.md',
  ]);
  expect(digestOf(readFolder(frozen))).toBe('61a1444223448fae');
  expect(readFileSync(join(frozen, MANIFEST), 'utf8')).toBe('browser-use/SKILL.md\n');
});

it('bundles trees that this build would accept from a sync', () => {
  expect(
    [...files].flatMap(([path, content]) => faultIn(path, content)?.toString().concat(` in ${path}`) ?? []),
  ).toEqual([]);
  expect(incompatibility(files, { shopmux: readBuild().version, engine: PINNED_ENGINE })).toBeUndefined();
});

it('keeps each skill short, and named as its folder is', () => {
  for (const name of pagesIn(files).keys()) {
    const lines = String(files.get(`skills/${name}/SKILL.md`)).split('\n');
    expect(lines).toContain(`name: ${name}`);
    expect(lines.length, name).toBeLessThan(100);
  }
});

it('links only to files that a task has, and to every reference', () => {
  const linked = pages.flatMap(([path, text]) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target = '']) => join(dirname(path), target)),
  );
  expect(linked.filter((path) => !files.has(path))).toEqual([]);
  expect([...files.keys()].filter((path) => path.includes('/references/') && !linked.includes(path))).toEqual([]);
});

it('keeps commands and helpers out of the knowledge', () => {
  for (const [path, text] of pages.filter(([path]) => path.startsWith('knowledge/'))) {
    expect(text, path).not.toMatch(/browser-use|shopmux|```|`\w+\(/);
  }
});

it('has agents identify themselves on every Amazon host, and tells sign-in walls from home pages', () => {
  const rulesAt = (url: string) =>
    siteRulesIn(files).filter((rule) => rule.match.some((each) => matches(parsePattern(each), new URL(url), 'allow')));
  const identifies = (host: string) => rulesAt(`https://${host}/`).some((rule) => rule.identifyAgent);
  const table = String(files.get('knowledge/amazon/marketplaces.md'));
  const domains = [...table.matchAll(/^\| [A-Z]{2} +\| (\S+)/gm)].map(([, domain]) => domain);
  expect(domains).toHaveLength(23);
  const hosts = domains.flatMap((domain) =>
    ['sellercentral', 'advertising', 'www'].map((part) => `${part}.amazon.${domain}`),
  );
  expect([...hosts, 'sellercentral-europe.amazon.com'].filter((host) => !identifies(host))).toEqual([]);
  expect(['amazon.com.shop.example', 'welcome.noon.partners'].filter(identifies)).toEqual([]);

  const states = (url: string) => rulesAt(url).flatMap((rule) => (rule.signedIn ? 'in' : rule.signedOut ? 'out' : []));
  expect(states('https://sellercentral.amazon.de/ap/signin?return_to=/home')).toEqual(['out']);
  expect(states('https://sellercentral.amazon.de/home?ref=x')).toEqual(['in']);
  expect(states('https://loginmyseller.taobao.com/')).toEqual(['out']);
  expect(states('https://login.noon.partners/en/')).toEqual(['out']);
});
