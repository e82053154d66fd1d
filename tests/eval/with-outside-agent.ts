import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { productRoot } from '../../app/platform/paths.ts';
import { answerSchema, type Job } from './job.ts';
import type { Result } from './results.ts';
import { onStage } from './stage.ts';

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Undefined until the file is there, and whole. */
function answerIn(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/** Hands `tell` a brief for the agent, and scores once the agent has written its answer, or `giveUp` is aborted. */
export function runWithOutsideAgent(job: Job, tell: (brief: string) => void, giveUp: AbortSignal): Promise<Result> {
  return onStage(job, async ({ server, store, trial, score }) => {
    const folder = server.home.path('outside-agent');
    const [command, calls] = [join(folder, 'browser-use'), join(folder, 'calls')];
    mkdirSync(folder);
    for (const tree of ['skills_v2', 'knowledge'])
      cpSync(join(productRoot, tree), join(folder, tree), { recursive: true });

    const env = { PATH: process.env.PATH, SHOPMUX_CALLER: 'eval' };
    const opened = await promisify(execFile)(store.wrapper, ['-c', 'print(os.environ["SHOPMUX_WORKSPACE"])'], { env });
    const workspace = opened.stdout.trim();
    appendFileSync(calls, '');
    const counting = `#!/bin/sh\necho >>${quoted(calls)}\ncd ${quoted(workspace)} && SHOPMUX_CALLER=eval exec ${quoted(store.wrapper)} "$@"\n`;
    writeFileSync(command, counting, { mode: 0o700 });

    const answerFile = join(workspace, 'answer.json');
    const secrets = await server.client.listSecrets({ store: store.id });
    tell(`Job: ${trial.goal}

Store: ${store.name}. ${store.context} Secrets for type_secret: ${secrets.map(({ name }) => name).join(', ')}.
Skills: ${join(folder, 'skills_v2')}/*/SKILL.md. Start with browser-harness.
Wherever they say browser-use, run ${command}. Reach the marketplace in no other way.
What needs approval is approved within a second, with no message: then go on.
Your working directory: ${workspace}
As your very last step, write ${answerFile}, holding ${trial.answer ? `JSON of this schema: ${JSON.stringify(answerSchema(trial))}` : '{}'}`);

    while (answerIn(answerFile) === undefined && !giveUp.aborted) await sleep(200);
    const steps = readFileSync(calls).length;
    return { job: job.name, problems: score(answerIn(answerFile)), steps, tokens: null, costUsd: null };
  });
}
