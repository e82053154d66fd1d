import { z } from 'zod';
import type { Message } from '../contract/text.ts';
import { say } from './messages.ts';

/** Tools that the provider runs, such as its web fetch, would take the agent past the store's domain lists. */
export const RequestBody = z.looseObject({
  tools: z.array(z.looseObject({ type: z.literal('custom').optional() })).optional(),
  mcp_servers: z.never().optional(),
  max_tokens: z.number().optional(),
});
export type RequestBody = z.infer<typeof RequestBody>;

/** Something that Claude Code sends to every model, and that some refuse the whole request for. */
export interface OptionalFeature {
  name: Message;
  /** The feature is in every request, so it is not the cause once one has worked. */
  constant: boolean;
  /** Undefined where the request does not have it. */
  removedFrom(body: RequestBody): RequestBody | undefined;
}

const SHORT_REPLY_TOKENS = 8192;
const UNSEEN = { type: 'text', text: '[Left out: this model cannot see pictures or PDFs. Read the text in Python.]' };
const Picture = z.object({ type: z.enum(['image', 'document']), source: z.object({}) });

const FEATURES: OptionalFeature[] = [
  {
    name: say.pictures(),
    constant: false,
    removedFrom(body) {
      let found = false;
      const messages = JSON.stringify(body.messages ?? [], (name, value: unknown) => {
        if (name !== 'content' || !Array.isArray(value)) return value;
        return value.map((block: unknown) => {
          if (!Picture.safeParse(block).success) return block;
          found = true;
          return UNSEEN;
        });
      });
      return found ? { ...body, messages: JSON.parse(messages) } : undefined;
    },
  },
  {
    name: say.thinking(),
    constant: true,
    removedFrom: ({ thinking, output_config, context_management, ...rest }) =>
      thinking || output_config || context_management ? rest : undefined,
  },
  {
    name: say.longReplies({ shortReplyTokens: SHORT_REPLY_TOKENS }),
    constant: true,
    removedFrom: (body) =>
      (body.max_tokens ?? 0) > SHORT_REPLY_TOKENS ? { ...body, max_tokens: SHORT_REPLY_TOKENS } : undefined,
  },
];

export function withoutFeatures(body: RequestBody, dropped: OptionalFeature[]): RequestBody {
  return dropped.reduce((each, feature) => feature.removedFrom(each) ?? each, body);
}

/** What to try after a refusal, which providers word in no common way: each alone, then all together. */
export function featuresToDrop(body: RequestBody, hasWorked: boolean): OptionalFeature[][] {
  const possible = FEATURES.filter((each) => !(each.constant && hasWorked) && each.removedFrom(body));
  return [...possible.map((each) => [each]), ...(possible.length > 1 ? [possible] : [])];
}
