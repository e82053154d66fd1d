import { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { Marketplace } from '../../contract/tasks.ts';
import { type Tool, tool } from '../tool.ts';
import type { ToolHost } from './host.ts';

export function delegateTools(host: ToolHost): Tool[] {
  if (host.planning || !host.reachable.length) return [];
  const delegate = tool({
    name: 'delegate',
    description:
      'Hand a goal to an agent in one store’s browser, and wait for its summary. Calls made together run side by side. Summaries share 64,000 characters, so ask many stores for short ones.',
    input: z.object({
      store: z.string().describe('Its slug'),
      goal: z.string().trim().min(1).max(100_000).describe('Complete in itself: that agent sees nothing else of yours'),
      marketplace: Marketplace.optional(),
      steps: z.int().min(1).max(100).default(24),
    }),
    quiet: true,
    async run({ store: wanted, ...job }) {
      const store = host.reachable.find(({ slug }) => slug === wanted);
      if (!store) {
        const slugs = host.reachable.map(({ slug }) => slug).join(', ');
        throw new AppError('forbidden', `This task was not given the store "${wanted}". It has: ${slugs}.`);
      }
      await host.delegate(store, job);
      return 'Started. The task now waits; the summary comes as the next message.';
    },
  });
  return [delegate];
}
