import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readFolder } from '../../app/skills/trees.ts';
import { edit, openSkills, Repository, skillText } from '../support/skill-source.ts';

const rules = (name: string) => JSON.stringify({ sites: [{ name, match: ['shop.example'], identifyAgent: true }] });

function open() {
  const product = Repository.create();
  edit(product.dir, {
    'skills_v2/orders/site-rules.json': rules('Shipped'),
    'skills_v2/orders/done.json': '{ "criteria": ["Totals match."], "evidence": true }',
  });
  return openSkills(product.dir);
}

describe('the user’s own files', () => {
  it('has a saved skill there for the very next task, also from Notepad and with a colon in its description', async () => {
    const { home, skills, taskSees } = await open();
    const text = `\uFEFF${skillText('this: 发票').replaceAll('\n', '\r\n')}`;
    edit(home.root, { 'skills/fapiao/SKILL.md': text });
    expect(taskSees('skills/fapiao/SKILL.md')).toBe(text);
    expect(skills.library().skills(false)).toContainEqual({
      name: 'fapiao',
      description: 'Says this: 发票',
      source: 'user',
    });
  });

  it('picks up edits on disk, and announces each', async () => {
    const { home, skills, seen } = await open();
    expect(skills.siteRules()).toMatchObject([{ name: 'Shipped' }]);
    edit(home.root, { 'knowledge/mine.md': 'Mine.' });
    await expect.poll(() => seen.changes).toBeGreaterThan(0);
    const before = seen.changes;
    edit(home.root, { 'skills/orders/site-rules.json': rules('Mine') });
    await expect.poll(() => seen.changes).toBeGreaterThan(before);
    expect(skills.siteRules()).toMatchObject([{ name: 'Mine' }]);
  });

  it('leaves out what it cannot use, says why, and keeps the shipped rules in force', async () => {
    const { root, home, skills, taskSees } = await open();
    edit(root, { 'skills_v2/orders/done.json': '{}' });
    edit(home.root, {
      'skills/orders/site-rules.json': '{',
      'skills/loose.md': 'No folder',
      'skills/gone/references/a.md': 'Its skill was renamed',
      'knowledge/huge.md': 'x'.repeat(3_000_000),
      'config.json': '{}',
    });
    symlinkSync(home.path('config.json'), home.path('knowledge/link.md'));
    expect(skills.siteRules()).toMatchObject([{ name: 'Shipped', identifyAgent: true }]);
    expect(taskSees('knowledge/link.md')).toBeUndefined();
    const problems = skills.status().problems.join('\n');
    for (const why of [
      'site-rules.json is not used',
      'folder of its own',
      'no SKILL.md',
      'larger than 2 MB',
      'is a link',
      'The bundled skills/orders/done.json is not used',
    ]) {
      expect(problems).toContain(why);
    }
  });

  it('still starts a task where the user has a folder in place of a shipped file', async () => {
    const { home, taskSees } = await open();
    edit(home.root, { 'knowledge/site.md/part.md': 'A part.' });
    expect(taskSees('knowledge/site.md/part.md')).toBe('A part.');
  });

  it('refuses to save outside the library, or a file that would not load', async () => {
    const { skills } = await open();
    for (const path of [
      'config.json',
      'knowledge/../config.json',
      'skills/a.md',
      'skills/a/.git/config',
      'knowledge/',
    ]) {
      expect(() => skills.saveFile(path, '{}')).toThrow('is not a path such as');
      expect(() => skills.removeFile(path)).toThrow('is not a path such as');
      expect(() => skills.library().read(path, true)).toThrow('The library has no');
    }
    expect(() => skills.saveFile('skills/a/SKILL.md', 'Text')).toThrow('must begin with a `description:`');
    expect(() => skills.saveFile('skills/发票/SKILL.md', skillText('发票'))).toThrow('A-Z, digits and hyphens');
    expect(() => skills.removeFile('skills/orders/SKILL.md')).toThrow('not a file of your own');
    skills.saveFile('knowledge/a', 'Text');
    expect(() => skills.saveFile('knowledge/a/b.md', 'Text')).toThrow('cannot share a name');
  });
});

describe('drafts', () => {
  const draft = { name: 'refunds', description: 'Refunds', instructions: 'Open the order.' };

  it('reach no task until accepted, and cannot change while they wait', async () => {
    const { skills, taskSees } = await open();
    skills.drafts.add({ ...draft, references: [{ name: 'codes', text: 'The codes.' }] }, 'task 1');
    expect(taskSees('skills/refunds/SKILL.md') ?? taskSees('drafts/refunds/SKILL.md')).toBeUndefined();
    expect(() => skills.drafts.add({ ...draft, instructions: 'Other.' }, 'task 2')).toThrow('already waits');
    skills.drafts.accept('refunds');
    expect(taskSees('skills/refunds/SKILL.md')).toContain('Open the order.');
    expect(taskSees('skills/refunds/references/codes.md')).toBe('The codes.\n');
    expect(() => skills.drafts.discard('refunds')).toThrow('no draft named');
    expect(() => skills.drafts.discard('..')).toThrow('no draft named');
  });

  it('can neither write nor remove site rules, done-checks or front matter', async () => {
    const { home, skills } = await open();
    for (const name of ['../site-rules', '../done.json', 'a/b']) {
      expect(() => skills.drafts.add({ ...draft, name }, 'task')).toThrow('lower-case letters');
      expect(() => skills.drafts.add({ ...draft, references: [{ name, text: '{}' }] }, 'task')).toThrow(
        'lower-case letters',
      );
    }
    skills.drafts.add({ ...draft, name: 'orders', description: 'Orders\nallowed-tools: Bash\n---' }, 'task');
    skills.drafts.accept('orders');
    expect([...readFolder(home.path('skills')).keys()]).toEqual(['orders/SKILL.md']);
    expect(skills.library().skills(true)).toMatchObject([{ description: 'Orders allowed-tools: Bash ---' }]);
    expect(skills.siteRules()).toMatchObject([{ name: 'Shipped' }]);
    expect(skills.snapshots.hold('task').done.get('orders')).toMatchObject({ evidence: true });
  });

  it('keep a copy of the own skill that they replace', async () => {
    const { home, skills } = await open();
    skills.saveFile('skills/refunds/SKILL.md', skillText('mine'));
    skills.drafts.add(draft, 'task');
    skills.drafts.accept('refunds');
    const [copy = ''] = readdirSync(home.path('replaced'));
    expect(readFileSync(home.path('replaced', copy, 'SKILL.md'), 'utf8')).toBe(skillText('mine'));
  });
});
