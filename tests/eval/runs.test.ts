import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { browser, finish, ScriptedModel, USAGE } from '../support/model.ts';
import { finished } from '../support/rig.ts';
import { startTestServer } from '../support/server.ts';
import { jobNamed } from './jobs.ts';
import { resultTable } from './results.ts';
import { runWithOutsideAgent } from './with-outside-agent.ts';
import { configuredProvider, runWithProvider } from './with-provider.ts';

const siteIn = (text: string) => /Practice Marketplace at (http:[/\d.:]+\d)/.exec(text)![1];

it('runs a job with the provider that a home has, and reports its steps, tokens and cost', async () => {
  const [model, own] = [await ScriptedModel.start(), await startTestServer()];
  onTestFinished(() => (model.close(), own.close()));
  const prices = { [model.provider.model]: { input: 3, output: 15, cacheRead: 3, cacheWrite: 3 } };
  await own.client.addProvider({ ...model.provider, prices });
  model.script(
    'How many ad campaigns',
    ({ system }) =>
      browser(`goto_url("${siteIn(system)}/campaign-manager"); click("Clear search terms"); click("Remove all"); rows = read_grid()
print(json.dumps({"campaigns": len(rows), "paused": [row["Campaign"] for row in rows if row["State"] == "paused"]}))`),
    ({ latest }) => finish('Counted', { data: JSON.parse(/\{"campaigns.*\}/.exec(latest)![0]) }),
  );
  const result = await runWithProvider(jobNamed('count-campaigns'), configuredProvider(own.home));
  expect(result).toMatchObject({ problems: [], tokens: 2 * (USAGE.input + USAGE.output) });
  expect(resultTable([result])).toContain(`| count-campaigns | pass | ${result.steps} | 2200 | $0.0090 |`);
  expect(result.steps).toBeGreaterThan(0);
});

it('sets a job up for an outside agent, and scores what that did and not what it says', async () => {
  async function claimWithoutWork(brief: string) {
    const command = /run (\S+)\. Reach/.exec(brief)![1]!;
    await finished(spawn(command, { env: allowedEnvironment() }), `goto_url("${siteIn(brief)}")`);
    writeFileSync(/write (\S+answer\.json)/.exec(brief)![1]!, '{}');
  }
  const result = await runWithOutsideAgent(
    jobNamed('change-bid'),
    (brief) => void claimWithoutWork(brief),
    AbortSignal.timeout(80_000),
  );
  expect(result).toMatchObject({ steps: 1, problems: [expect.stringMatching(/^did not set keyword \d+ bid to 137$/)] });
});
