import type { z } from 'zod';

export const TOOL_SERVER = 'shopmux';

/** One of our own tools, as the model sees it. */
export interface Tool<I extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: I;
  /** It shows in the conversation by an event of its own, and not as a step. */
  quiet?: boolean;
  /** What it returns or throws is what the model reads. */
  run(input: z.output<I>): string | Promise<string>;
}

export function tool<I extends z.ZodObject>(definition: Tool<I>): Tool {
  return definition;
}

export function fullNameOf({ name }: Tool): string {
  return `mcp__${TOOL_SERVER}__${name}`;
}
