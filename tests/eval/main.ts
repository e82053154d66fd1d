import { Command } from 'commander';
import { messageOf } from '../../app/contract/errors.ts';
import { Home } from '../../app/storage/home.ts';
import { JOBS, jobNamed } from './jobs.ts';
import { type Result, resultTable } from './results.ts';
import { runWithOutsideAgent } from './with-outside-agent.ts';
import { configuredProvider, runWithProvider } from './with-provider.ts';

const program = new Command('npm run eval --')
  .description('Give an agent jobs on the practice marketplace, and score each by the marketplace’s own state.')
  .argument('[jobs...]', `all, unless some are named: ${JOBS.map(({ name }) => name).join(', ')}`)
  .option('--provider <name>', 'one of your providers, in place of the default')
  .option('--model <model>', 'in place of the provider’s own')
  .option('--outside', 'set one job up for another agent, and score it when that has answered, or at Ctrl-C')
  .option('--json', 'print the results as JSON')
  .parse();
const options = program.opts<{ provider?: string; model?: string; outside?: true; json?: true }>();

async function evaluate(): Promise<Result[]> {
  const jobs = program.args.length ? program.args.map(jobNamed) : JOBS;
  if (options.outside) {
    if (jobs.length !== 1) throw new Error('Name one job, such as: npm run eval -- --outside change-bid');
    const giveUp = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => giveUp.abort());
    return [await runWithOutsideAgent(jobs[0]!, (brief) => console.error(`${brief}\n`), giveUp.signal)];
  }
  const provider = configuredProvider(new Home(), options.provider, options.model);
  const results: Result[] = [];
  for (const job of jobs) {
    console.error(`${job.name}, with ${provider.model}…`);
    results.push(await runWithProvider(job, provider));
  }
  return results;
}

try {
  const results = await evaluate();
  console.log(options.json ? JSON.stringify(results) : resultTable(results));
  process.exitCode = results.some(({ problems }) => problems.length) ? 1 : 0;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
