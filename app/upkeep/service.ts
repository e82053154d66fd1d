import { createHash } from 'node:crypto';
import { closeSync, existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { AppError, messageOf } from '../contract/errors.ts';
import { allowedEnvironment } from '../platform/environment.ts';
import { writeAtomically } from '../platform/files.ts';
import { runProgram } from '../platform/programs.ts';
import type { Home } from '../storage/home.ts';
import { serveCommand } from './background.ts';
import { logPath, openLog } from './log-file.ts';
import type { Address } from './server-record.ts';

export interface Service {
  command: string[];
  environment: Record<string, string>;
  log: string;
}

export function systemdUnit({ command, environment, log }: Service): string {
  const literal = (text: string): string => text.replaceAll('%', '%%');
  const quoted = (text: string): string => literal(JSON.stringify(text));
  const [program = '', ...args] = command.map(quoted);
  return [
    '[Unit]',
    'Description=shopmux',
    '',
    '[Service]',
    `ExecStart=${[program, ...args.map((arg) => arg.replaceAll('$', () => '$$'))].join(' ')}`,
    ...Object.entries(environment).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    `StandardOutput=append:${literal(log)}`,
    'Restart=on-failure',
    'RestartSec=10',
    '# The server closes its browsers itself, so that they save their sign-ins.',
    'KillMode=mixed',
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

export function launchdAgent(label: string, { command, environment, log }: Service): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  const variables = Object.entries(environment).map(([name, value]) => `<key>${name}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key>${string(label)}
<key>ProgramArguments</key><array>${command.map(string).join('')}</array>
<key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
<key>StandardErrorPath</key>${string(log)}
<key>RunAtLoad</key><true/>
<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict></plist>
`;
}

/** Each home has a service of its own. */
function placeOf(home: Home): { name: string; file: string } {
  const name = `shopmux-${createHash('sha256').update(home.root).digest('hex').slice(0, 8)}`;
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  return process.platform === 'darwin'
    ? { name, file: join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`) }
    : { name, file: join(config, 'systemd', 'user', `${name}.service`) };
}

/** launchd reads its folder at each login, and needs no telling. */
async function tellSystemd(verb: 'enable' | 'disable', name: string): Promise<void> {
  if (process.platform === 'darwin') return;
  const env = allowedEnvironment(/^XDG_/, 'DBUS_SESSION_BUS_ADDRESS');
  await runProgram('systemctl', ['--user', verb, name], env);
}

/** From the next login on. Gives the file that it wrote. */
export async function installService(home: Home, address: Address): Promise<string> {
  const { name, file } = placeOf(home);
  const { PATH = '', XDG_CACHE_HOME } = process.env;
  const environment = { PATH, SHOPMUX_HOME: home.root, SHOPMUX_LOG: 'info', ...(XDG_CACHE_HOME && { XDG_CACHE_HOME }) };
  const service = { command: [...serveCommand(address), '--unless-running'], environment, log: logPath(home) };
  closeSync(openLog(home));
  writeAtomically(file, process.platform === 'darwin' ? launchdAgent(name, service) : systemdUnit(service), 0o644);
  await tellSystemd('enable', name).catch((error: unknown) => {
    throw new AppError(
      'unavailable',
      `Wrote ${file}, but systemd did not take it (${messageOf(error)}). ` +
        `In a login session with systemd, run: systemctl --user enable ${name}`,
    );
  });
  return file;
}

export async function removeService(home: Home): Promise<string> {
  const { name, file } = placeOf(home);
  if (!existsSync(file)) throw new AppError('not_found', `${home.root} has no service.`);
  await tellSystemd('disable', name).finally(() => rmSync(file));
  return file;
}
