import type { Command } from 'commander';
import { z } from 'zod';
import type { Connection, ConnectionService } from '../../contract/connections.ts';
import { parseExactly } from '../../marketplaces/apis/replies.ts';
import { api } from '../connection.ts';
import { print, readSecret, tableOf } from '../io.ts';

interface ConnectOptions {
  marketplace?: string;
  endpoint?: string;
  expires?: string;
  shared?: boolean;
}

const Credentials = z.record(z.string(), z.union([z.string(), z.int().transform(String)]));

async function readCredentials(service: string): Promise<Record<string, string>> {
  const { fields = [] } = (await api.listConnectionServices({})).find(({ id }) => id === service) ?? {};
  const text = await readSecret('The credentials, as one JSON object');
  try {
    return Credentials.parse(parseExactly(text));
  } catch {
    // The parser's own message would quote a secret.
    throw new Error(
      `Give one JSON object of texts on stdin. Its fields are: ${fields.map(({ name }) => name).join(', ')}.`,
    );
  }
}

function table(connections: Connection[]): string {
  const none = 'No store is connected. Use `shopmux marketplace connect`.';
  const rows = tableOf(connections, none, ({ store, service, account, accountName, marketplaces, ...state }) => ({
    STORE: store,
    SERVICE: service,
    ACCOUNT: account === accountName ? account : `${accountName} (${account})`,
    MARKETPLACES: marketplaces.join(', '),
    STATUS: state.status,
    'EXPIRES BY': state.expires ?? '',
  }));
  const problems = connections.flatMap(({ store, problem, warning }) =>
    [problem, warning].flatMap((text) => (text ? `${store}: ${text}` : [])),
  );
  return [rows, ...problems].join('\n');
}

function guideTo({ id, name, gives, steps, fields, consentUrl }: ConnectionService): string {
  return [
    `${id}: ${name}. ${gives}`,
    ...steps.map((step, at) => `${at + 1}. ${step}`),
    ...(consentUrl ? [`The consent link: ${consentUrl}`] : []),
    ...fields.map(({ name: field, label }) => `"${field}": ${label}`),
  ].join('\n  ');
}

export function register(program: Command): void {
  const command = program.command('marketplace').description('connect stores to the marketplaces’ official APIs');
  command
    .command('services')
    .description('list the services, with how to get the credentials of each')
    .action(async () => {
      const services = await api.listConnectionServices({});
      print(services, services.map(guideTo).join('\n\n'));
    });
  command
    .command('connect <store> <service>')
    .description('check and keep a service’s credentials: one JSON object on stdin')
    .option('--marketplace <code>', 'only this country of the account')
    .option('--endpoint <url>', 'stands for all the service’s hosts, as for a sandbox')
    .option('--expires <day>', 'when the service wants new credentials, as YYYY-MM-DD')
    .option('--shared', 'although another store has the same account')
    .action(async (store: string, service: string, options: ConnectOptions) => {
      const connection = await api.connectMarketplace({
        store,
        service,
        credentials: await readCredentials(service),
        ...options,
      });
      print(connection, table([connection]));
    });
  command
    .command('list [store]')
    .description('list the connections, with their accounts and countries')
    .action(async (store: string | undefined) => {
      const connections = await api.listConnections({ store });
      print(connections, table(connections));
    });
  command
    .command('disconnect <store> [service]')
    .description('forget a store’s credentials for one service, or for all; its history stays')
    .option('--marketplace <code>', 'only the connection that has this marketplace, as listed')
    .action(async (store: string, service: string | undefined, { marketplace }: { marketplace?: string }) => {
      const isWanted = (code: string): boolean => !marketplace || `-${code}`.endsWith(`-${marketplace.toLowerCase()}`);
      const all = await api.listConnections({ store });
      const chosen = all.filter(
        (each) => (service ?? each.service) === each.service && each.marketplaces.some(isWanted),
      );
      if (!chosen.length) throw new Error(`${store} has no such connection. \`shopmux marketplace list\` shows them.`);
      for (const { id } of chosen) await api.disconnectMarketplace({ id });
      print(chosen, `Disconnected ${chosen.map(({ serviceName }) => serviceName).join(' and ')}.`);
    });
}
