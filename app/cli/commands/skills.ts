import type { Command } from 'commander';
import type { SyncStatus } from '../../contract/skills.ts';
import { api } from '../connection.ts';
import { confirm, note, print, printTable } from '../io.ts';
import { YES } from '../options.ts';

const DESCRIPTION_WIDTH = 80;

function printStatus(status: SyncStatus): void {
  const { source, enabled, pinned, active, lastCheck, problems } = status;
  const lines = [
    `In use:     ${active.origin} ${active.commit?.slice(0, 10) ?? ''}`.trimEnd(),
    `Source:     ${source ?? 'not known; set one with `shopmux config set skills.source URL`'}`,
    `Sync:       ${enabled ? 'on' : 'off'}${pinned ? `, pinned to ${pinned.slice(0, 10)}` : ''}`,
    `Last check: ${lastCheck ? `${new Date(lastCheck.at).toLocaleString()}. ${lastCheck.message}` : 'never'}`,
  ];
  print(status, [...lines, ...problems].join('\n'));
}

async function list(): Promise<void> {
  printTable(await api.listSkills({}), 'There are no skills.', ({ name, source, description }) => ({
    NAME: name,
    SOURCE: source,
    DESCRIPTION:
      description.length > DESCRIPTION_WIDTH ? `${description.slice(0, DESCRIPTION_WIDTH - 1)}…` : description,
  }));
  for (const problem of (await api.getSyncStatus({})).problems) note(problem);
}

async function sync(): Promise<void> {
  const status = await api.syncSkills({});
  const { outcome, message } = status.lastCheck ?? {};
  if (outcome === 'refused' || outcome === 'failed') throw new Error(message);
  printStatus(status);
}

async function filesOf(folder: 'skills' | 'drafts', name: string) {
  const paths = (await api.listLibrary({})).filter(({ path }) => path.startsWith(`${folder}/${name}/`));
  if (paths.length === 0) throw new Error(`There is no ${name} among the ${folder}. See \`shopmux skills list\`.`);
  const files = await Promise.all(paths.map(({ path }) => api.readLibraryFile({ path })));
  return { files, text: files.map(({ path, source, text }) => `=== ${path} (${source})\n${text}`).join('\n') };
}

async function accept(name: string, options: { yes?: boolean }): Promise<void> {
  note((await filesOf('drafts', name)).text);
  const replaces = (await api.listSkills({})).some((skill) => skill.name === name && skill.source !== 'draft');
  await confirm(`Give this to every store’s tasks${replaces ? `, in place of the present ${name}` : ''}?`, options.yes);
  print(await api.acceptDraft({ name }), `${name} is now one of your own skills.`);
}

export function register(program: Command): void {
  const skills = program.command('skills').description('list, sync and pin the skills that agents use');
  skills.command('list').description('list the skills in use, and the drafts').action(list);
  skills
    .command('show <name>')
    .description('print a skill’s files')
    .option('--draft', 'the draft of that name')
    .action(async (name: string, options: { draft?: boolean }) => {
      const { files, text } = await filesOf(options.draft ? 'drafts' : 'skills', name);
      print(files, text);
    });
  skills
    .command('status')
    .description('show which version is in use, and how the last check went')
    .action(async () => printStatus(await api.getSyncStatus({})));
  skills.command('sync').description('look for newer skills now').action(sync);
  skills
    .command('rollback')
    .description('go back to the version before, until the source has a newer one')
    .action(async () => printStatus(await api.rollBackSkills({})));
  skills
    .command('pin [commit]')
    .description('stay on a commit; by default, the one in use')
    .action(async (commit?: string) => printStatus(await api.pinSkills({ commit })));
  skills
    .command('unpin')
    .description('follow the source again')
    .action(async () => printStatus(await api.unpinSkills({})));
  skills
    .command('accept <name>')
    .description('read an agent’s draft, and make it one of your own skills')
    .option(...YES)
    .action(accept);
  skills
    .command('discard <name>')
    .description('discard an agent’s draft')
    .action(async (name: string) => print(await api.discardDraft({ name }), `Discarded ${name}.`));
}
