import type { Command } from 'commander';
import type { InboxItem } from '../../contract/inbox.ts';
import { api } from '../connection.ts';
import { print } from '../io.ts';

function describe({ id, kind, storeName, goal, text, options }: InboxItem): string {
  const body = [text, ...options.map((option) => `- ${option}`)].join('\n').replace(/^/gm, '    ');
  return `${id.slice(0, 8)}  ${kind}  ${storeName ?? '-'}: ${goal}\n${body}`;
}

export function register(program: Command): void {
  const inbox = program.command('inbox').description('deal with what waits for a person');
  inbox
    .command('list')
    .description('list open questions, plans, approvals, sign-ins, failures and alerts')
    .action(async () => {
      const items = await api.listInbox({});
      print(items, items.map(describe).join('\n\n') || 'Nothing needs you.');
    });
  inbox
    .command('approve <id>')
    .description('approve a plan or request, say that a sign-in is done, or dismiss a failure or an alert')
    .action(async (id: string) => {
      const item = await api.approve({ id });
      print(item, item.kind === 'failure' || item.kind === 'alert' ? 'Dismissed.' : 'Approved.');
    });
  inbox
    .command('deny <id>')
    .description('refuse a plan, request or sign-in')
    .action(async (id: string) => print(await api.deny({ id }), 'Denied.'));
  inbox
    .command('answer <id> <text>')
    .description('answer a question, or send a plan back with comments')
    .action(async (id: string, text: string) => print(await api.answer({ id, text }), 'Sent.'));
}
