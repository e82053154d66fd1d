import { z } from 'zod';
import { AppError } from '../../contract/errors.ts';
import { compileSchema } from '../result-schema.ts';
import { type Tool, tool } from '../tool.ts';
import { Delivery } from './delivery.ts';
import type { ToolHost } from './host.ts';

/** Some models send a parameter of no stated type as JSON in a string. */
function conforming(data: unknown, schema: Record<string, unknown>): unknown {
  const problemWith = compileSchema(schema);
  const problem = data === undefined ? 'data is missing' : problemWith(data);
  if (!problem) return data;
  try {
    const parsed: unknown = JSON.parse(String(data));
    if (!problemWith(parsed)) return parsed;
  } catch {
    // The first problem is the one to report.
  }
  throw new AppError('invalid', `Not delivered: ${problem}. Mend \`data\` and call finish again.`);
}

export function finishTool(host: ToolHost): Tool {
  const schema = host.resultSchema;
  const wanted = schema ? ' Give `data` in the JSON Schema that your instructions state.' : '';
  return tool({
    name: 'finish',
    description: `End the task with its outcome and result. Nothing runs after it, so save any notes first.${wanted}`,
    input: Delivery,
    quiet: true,
    run({ data, ...delivery }) {
      if (delivery.outcome === 'done' && host.planning) {
        throw new AppError('invalid', 'The operator asked for a plan first. Call submit_plan.');
      }
      const hasData = schema && (delivery.outcome === 'done' || data !== undefined);
      host.deliver({ ...delivery, data: hasData ? conforming(data, schema) : undefined });
      return 'Delivered.';
    },
  });
}

export function outcomeTools(host: ToolHost): Tool[] {
  return [
    finishTool(host),
    tool({
      name: 'checkpoint',
      description: 'Save findings so far. If the task is cut short, the operator gets its checkpoints, in order.',
      input: z.object({ text: z.string().trim().min(1).max(50_000) }),
      quiet: true,
      run({ text }) {
        host.checkpoint(text);
        return 'Saved.';
      },
    }),
  ];
}
