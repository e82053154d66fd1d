import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf } from '../../contract/errors.ts';
import { type Reader, shown } from '../../contract/text.ts';
import { descendantsOf } from '../../platform/processes.ts';
import { Home } from '../../storage/home.ts';
import { SettingsFile } from '../../storage/settings.ts';
import { type Address, runningServer } from '../../upkeep/server-record.ts';
import { api } from '../connection.ts';
import { confirm, note, print, readSecret } from '../io.ts';
import { say } from '../../upkeep/doctor-messages.ts';
import { YES } from '../options.ts';
import { withAddress } from './server.ts';

const home = new Home();

async function doctor({ lang = 'program' }: { lang?: Reader }): Promise<void> {
  const record = await runningServer(home);
  const checks = await (await import('../../upkeep/doctor.ts')).examine(home, record && api);
  const lines = checks.map(
    ({ name, ok, detail, fix }) =>
      `${ok ? 'ok  ' : 'FAIL'}  ${name.padEnd(10)}${shown(detail, lang)}${fix ? `\n${' '.repeat(16)}${say.fix({ fix }).for(lang)}` : ''}`,
  );
  print(checks, lines.join('\n'));
  const failed = checks.filter(({ ok }) => !ok).map(({ name }) => name);
  if (failed.length) throw new Error(`These need mending: ${failed.join(', ')}.`);
}

/** Stopping the server ends its terminals, and would end this command half way. */
async function refuseServersOwnTerminal(): Promise<void> {
  const record = await runningServer(home);
  if (record && (await descendantsOf(record.pid)).some(({ pid }) => pid === process.pid)) {
    throw new Error('This restarts the server, so run it in a terminal outside the console.');
  }
}

/** Unlike death by the signal, an exit removes the temporary copies. */
function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGHUP', 'SIGTERM']) process.on(signal, () => process.exit(130));
}

async function upgrade(): Promise<void> {
  await refuseServersOwnTerminal();
  const seconds = new SettingsFile(home).get('upgrade.graceSeconds');
  const drain = async (): Promise<unknown> => {
    note(`Running tasks have ${seconds} seconds to finish. Queued ones wait for the new version.`);
    return api.drain({ seconds });
  };
  const result = await (await import('../../upkeep/upgrade.ts')).upgrade(home, { progress: note, drain });
  const name = `${result.version} (${result.commit?.slice(0, 8)})`;
  print(result, result.upgraded ? `Upgraded to ${name}.` : `${name} is the newest version.`);
}

async function newPassphrase(): Promise<string> {
  const passphrase = await readSecret('Passphrase');
  if (!process.stdin.isTTY || passphrase === (await readSecret('Passphrase again'))) return passphrase;
  throw new Error('The two passphrases differ. No backup was made.');
}

async function backup(path: string, flags: { passphrase?: boolean }): Promise<void> {
  exitOnSignals();
  const file = resolve(path);
  const passphrase = flags.passphrase ? await newPassphrase() : undefined;
  const record = await runningServer(home);
  // A backup is wanted most when the server is unwell.
  const unsaved = (error: unknown) => note(`Sign-ins of the last 30 seconds may be missing. ${messageOf(error)}`);
  if (record) await api.saveBrowsers({}).catch(unsaved);
  const skipped = await (await import('../../upkeep/backup.ts')).backUp(home, file, passphrase);
  for (const each of skipped) note(`Left out, as it is a symbolic link or cannot be copied: ${home.path(each)}`);
  const warning = passphrase ? '' : ' It holds your sign-ins and keys unencrypted; --passphrase encrypts it.';
  print({ file, encrypted: Boolean(passphrase), skipped }, `Wrote ${file}.${warning}`);
}

async function restore(path: string, { yes }: { yes?: boolean }): Promise<void> {
  const [backups, { stopServer }, { launchOf, relaunch }] = await Promise.all([
    import('../../upkeep/backup.ts'),
    import('../../upkeep/background.ts'),
    import('../../upkeep/service.ts'),
  ]);
  exitOnSignals();
  await refuseServersOwnTerminal();
  await confirm(`Replace the data in ${home.root} with this backup?`, yes);
  const launch = await launchOf(home);
  const result = await backups.restore(home, resolve(path), {
    askPassphrase: () => readSecret('The backup’s passphrase'),
    stopServer: () => stopServer(home),
  });
  const { waiting, lockedOut, lockedOutWorkers, returned } = result;
  const { cards, rows, plans } = result.withdrawn;
  const lines = [
    `Restored. What the home held before is in ${result.aside}.`,
    ...result.paused.stores.map(
      (name) => `"${name}" is paused: it had unfinished tasks, which may have been done since.`,
    ),
    ...returned.map((name) => `"${name}" is paused: it was on a worker, so the backup does not hold its sign-ins.`),
    ...result.paused.schedules.map(
      (name) => `The schedule "${name}" is paused: it may have run since the backup, or its owner may have left.`,
    ),
    cards + plans &&
      `${cards + plans} approvals had not been used up, and may have been since. They must be given again.`,
    rows &&
      `${rows} approved rows of change sets may have been sent since. They are now unknown, and will not be sent.`,
    waiting &&
      `${waiting} approvals were waiting, and may have been done since. Check the site before you approve one.`,
    lockedOut.length &&
      `Every password, sign-in, link and token has ended, since the backup may hold revoked ones. Send a link (shopmux link NAME) to those who are still on the team: ${lockedOut.join(', ')}.`,
    lockedOutWorkers.length &&
      `Give a new token (shopmux worker add NAME) to the workers that you still use. They keep their stores: ${lockedOutWorkers.join(', ')}.`,
  ];
  print(result, lines.filter(Boolean).join('\n'));
  if (launch) await relaunch(home, launch, note);
}

async function installService(address: Address): Promise<void> {
  const services = await import('../../upkeep/service.ts');
  const isManaged = await services.hasServiceManager();
  const file = await services.installService(home, address);
  const when = isManaged
    ? 'shopmux starts at your next login'
    : 'systemd is not running for this user, and nothing starts at login until it is';
  print({ file }, `Wrote ${file}. ${when}; \`shopmux start\` starts the server now.`);
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check everything, and say how to mend what is wrong')
    .addOption(new Option('--lang <language>', 'say it in Chinese').choices(['zh-CN']))
    .action(doctor);

  program.command('upgrade').description('install the newest version from where this copy came from').action(upgrade);

  program
    .command('backup <file>')
    .description('save everything, sign-ins and keys included')
    .option('--passphrase', 'encrypt it with a passphrase, from stdin or a hidden prompt')
    .action(backup);

  program
    .command('restore <file>')
    .description('replace the data with a backup’s, keeping the present data aside')
    .option('--passphrase', 'not needed: an encrypted backup asks for it')
    .option(...YES)
    .action(restore);

  const service = program.command('service').description('start shopmux at login');

  withAddress(service.command('install').description('start it at each login, with systemd or launchd')).action(
    installService,
  );

  service
    .command('remove')
    .description('no longer start it at login')
    .action(async () => {
      const file = await (await import('../../upkeep/service.ts')).removeService(home);
      print({ file }, `Removed ${file}.`);
    });
}
