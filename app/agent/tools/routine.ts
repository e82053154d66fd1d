import { z } from 'zod';
import { RoutineCode } from '../../contract/routines.ts';
import { Params } from '../../contract/tasks.ts';
import { type Tool, tool } from '../tool.ts';
import type { ToolHost } from './host.ts';

const Draft = z.object({
  code: RoutineCode.describe('All of it, with its header'),
  note: z.string().max(2000).describe('For the admin who reads it: what it does, or what had changed'),
  params: Params.optional().describe('For the replay, beside the defaults'),
});

export function routineTools({ saveRoutine }: ToolHost): Tool[] {
  if (!saveRoutine) return [];
  const save = tool({
    name: 'save_routine',
    description: 'Save the routine, and wait for its read-only replay. One that passes goes to an admin to accept.',
    input: Draft,
    async run(draft) {
      await saveRoutine(draft);
      return 'Saved. The task now waits; how the replay went comes as the next message.';
    },
  });
  return [save];
}
