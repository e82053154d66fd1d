import { expect, it } from 'vitest';
import { readBuild, recordBuild } from '../../app/skills/build-record.ts';
import { edit, Repository, scratch } from '../support/skill-source.ts';

it('records a clone’s commit, branch and origin, without credentials', async () => {
  const source = Repository.create();
  const first = source.git(['rev-parse', 'HEAD']);
  const commit = source.commit({ 'app/main.ts': '' });
  const root = await source.install();
  expect(readBuild(root)).toMatchObject({
    version: '1.2.0',
    commit,
    skillsCommit: first,
    origin: source.dir,
    branch: 'main',
  });

  new Repository(root).git(['remote', 'set-url', 'origin', 'https://ann:token@git.example/shop.git']);
  await recordBuild(root, {});
  expect(readBuild(root).origin).toBe('https://git.example/shop.git');
});

it('records no origin for a repository that has none', async () => {
  const source = Repository.create();
  await recordBuild(source.dir, {});
  expect(readBuild(source.dir)).toMatchObject({
    commit: source.git(['rev-parse', 'HEAD']),
    origin: null,
    branch: null,
  });
});

it('builds in a repository that has no commit yet', async () => {
  const root = scratch();
  edit(root, { 'package.json': '{ "version": "1.0.0" }' });
  new Repository(root).git(['init']);
  await recordBuild(root, {});
  expect(readBuild(root)).toMatchObject({ version: '1.0.0', commit: null, origin: null });
});

it('records what npm says of an archive, and keeps it through npm’s second build', async () => {
  const root = scratch();
  const commit = 'a1'.repeat(20);
  edit(root, { 'package.json': '{ "version": "1.0.0" }' });
  await recordBuild(root, { _PACOTE_NO_PREPARE_: `git+ssh://git@git.example/ann/shop.git#${commit}` });
  await recordBuild(root, {});
  expect(readBuild(root)).toMatchObject({ commit, origin: 'https://git.example/ann/shop.git' });
});
