import { type Command, Option } from 'commander';
import { TASK_STATUSES } from '../../contract/choices.ts';
import type { Task } from '../../contract/tasks.ts';
import { oneLine } from '../../platform/text.ts';
import { api } from '../connection.ts';
import { confirm, print, printTable } from '../io.ts';
import { upload } from '../files.ts';
import { number, repeated, YES } from '../options.ts';
import { report, statusOf, WAIT } from '../task-report.ts';

/** Reports the task that `act` gives, without the events that came before. */
async function resume(id: string, wait: boolean | undefined, act: () => Promise<Task>): Promise<void> {
  const [last] = await api.listEvents({ id, limit: 1 });
  await report(await act(), wait, last?.id);
}

export function register(program: Command): void {
  const task = program.command('task').description('list, follow and steer tasks');
  task
    .command('list')
    .description('list tasks, newest first')
    .option('--store <store>', 'only this store’s')
    .addOption(new Option('--status <status>', 'only in this status').choices(TASK_STATUSES))
    .option('--search <words>', 'only with these words in the goal or result')
    .option('--before <id>', 'only those older than this task')
    .option('--limit <n>', 'at most this many (up to 500)', number, 100)
    .action(async (filter) => {
      printTable(await api.listTasks(filter), 'No tasks.', (each) => ({
        ID: each.id.slice(0, 8),
        STORE: each.store ?? '-',
        STATUS: statusOf(each),
        GOAL: oneLine(each.goal, 60),
      }));
    });
  task
    .command('show <id>')
    .description('show a task and its result')
    .option(...WAIT)
    .action((id: string, { wait }) => resume(id, wait, () => api.getTask({ id })));
  task
    .command('stop <id>')
    .description('stop a task and its sub-tasks at once')
    .action((id: string) => resume(id, false, () => api.stopTask({ id })));
  task
    .command('reply <id> <text>')
    .description('send the agent a follow-up, during or after its run')
    .option('--attach <file>', 'attach a file (repeatable)', repeated)
    .option(...WAIT)
    .action((id: string, text: string, { attach, wait }) =>
      resume(id, wait, async () => api.replyToTask({ id, text, uploads: await upload(attach) })),
    );
  task
    .command('continue <id>')
    .description('go on with an ended task, keeping everything')
    .option(...WAIT)
    .action((id: string, { wait }) => resume(id, wait, () => api.continueTask({ id })));
  task
    .command('retry <id>')
    .description('start the same job clean, as a new task')
    .option(...WAIT)
    .action((id: string, { wait }) => resume(id, wait, () => api.retryTask({ id })));
  task
    .command('erase <id>')
    .description('erase an ended task’s goal, conversation, result and files')
    .option(...YES)
    .action(async (id: string, { yes }) => {
      await confirm('Erase them for good?', yes);
      print(await api.eraseTask({ id }), 'Erased.');
    });
}
