import { existsSync } from 'node:fs';
import type { InputOf } from '../../app/contract/client.ts';
import { Providers } from '../../app/providers/providers.ts';
import { openDatabase } from '../../app/storage/database.ts';
import type { Home } from '../../app/storage/home.ts';
import { Vault } from '../../app/storage/vault.ts';
import { DATABASE_FILE } from '../../app/upkeep/data.ts';
import { answerSchema, type Job } from './job.ts';
import type { Result } from './results.ts';
import { onStage, outcomeOf } from './stage.ts';

const LIMITS = { steps: 40, minutes: 15 };

type Provider = InputOf<'addProvider'>;

/** The only thing that is taken from the user's home. */
export function configuredProvider(home: Home, wanted?: string, wantedModel?: string): Provider {
  const path = home.path(DATABASE_FILE);
  if (!existsSync(path)) throw new Error(`${home.root} has no provider. Start shopmux, and run: shopmux provider add`);
  const database = openDatabase(path);
  try {
    const { name, baseUrl, model, key, price } = new Providers(database, new Vault(home)).resolve(wanted, wantedModel);
    return { name, baseUrl, model, key, prices: price && { [model]: price } };
  } finally {
    database.close();
  }
}

export function runWithProvider(job: Job, provider: Provider): Promise<Result> {
  return onStage(job, async ({ server, store, trial, score }) => {
    await server.client.addProvider(provider);
    const resultSchema = trial.answer && answerSchema(trial);
    const { id } = await server.client.launchTask({ store: store.id, goal: trial.goal, resultSchema, limits: LIMITS });
    const { status, detail, reason, data, steps, tokens, costUsd } = await outcomeOf(server, id);
    const ending = status === 'done' ? [] : [`the task is ${status}: ${detail ?? reason}`];
    return {
      job: job.name,
      problems: [...ending, ...score(data)],
      steps,
      tokens: tokens.input + tokens.output,
      costUsd,
    };
  });
}
