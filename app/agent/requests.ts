import { z } from 'zod';
import type { RequestBody } from '../providers/optional-features.ts';
import { PAUSE_REASON } from './hooks.ts';
import { fullNameOf, type Tool } from './tool.ts';

const text = (description?: string): object => ({ type: 'string', description });

/** Claude Code's own descriptions are for programmers, differ from model to model, and have no setting. */
const BUILT_IN_DEFINITIONS: Record<string, object> = {
  Bash: {
    description: 'Run a command in the working directory.',
    input_schema: {
      type: 'object',
      properties: { command: text(), description: text('What it does, in a few words for the operator') },
      required: ['command'],
    },
  },
  Read: {
    description: 'Look at a picture, a PDF or a text file.',
    input_schema: {
      type: 'object',
      properties: {
        file_path: text(),
        pages: text('Of a PDF: 1-5'),
        offset: { type: 'integer' },
        limit: { type: 'integer' },
      },
      required: ['file_path'],
    },
  },
};

/** The tool still checks these. llama.cpp makes a grammar of the schemas, and a large limit breaks it for every tool. */
const UNSENT_KEYWORDS = new Set(['$schema', 'minLength', 'maxLength', 'maxItems', 'pattern', 'propertyNames']);

function shortSchema(schema: unknown): unknown {
  const kept = function (this: object, key: string, value: unknown): unknown {
    return UNSENT_KEYWORDS.has(key) && 'type' in this && typeof this.type === 'string' ? undefined : value;
  };
  return JSON.parse(JSON.stringify(schema ?? {}, kept));
}

const Block = z.looseObject({ text: z.string().optional(), content: z.unknown().optional() });
const Content = z.union([z.string(), z.array(Block)]);
type Content = z.infer<typeof Content>;
const Messages = z.array(z.looseObject({ content: Content }));

/** Claude Code tells the model each time that a hook has ended a session: as a message, a block, or the end of one. */
const PAUSE_NOTICE = new RegExp(
  `\\n{0,2}(<system-reminder>\\n)?PostToolBatch hook stopped continuation: ${PAUSE_REASON}(\\n</system-reminder>)?`,
  'g',
);

function withoutNotice(content: Content): Content {
  if (typeof content === 'string') return content.replace(PAUSE_NOTICE, '');
  return content.flatMap<z.infer<typeof Block>>((block) => {
    const inner = Content.safeParse(block.content).data;
    if (inner) return { ...block, content: withoutNotice(inner) };
    if (!block.text) return block;
    const rest = block.text.replace(PAUSE_NOTICE, '');
    return rest.trim() ? { ...block, text: rest } : [];
  });
}

function withoutPauses(given: unknown): unknown {
  const messages = Messages.safeParse(given).data;
  if (!messages) return given;
  const kept = messages.flatMap((message) => {
    const content = withoutNotice(message.content);
    return content.length || !message.content.length ? { ...message, content } : [];
  });
  // The mark up to which a provider caches is on the last block, which may have been a notice.
  const [ending, last] = [messages.at(-1)?.content, kept.at(-1)];
  const mark = Array.isArray(ending) && ending.at(-1)?.cache_control;
  if (mark && last) {
    const blocks = typeof last.content === 'string' ? [{ type: 'text', text: last.content }] : last.content;
    last.content = [...blocks.slice(0, -1), { ...blocks.at(-1), cache_control: mark }];
  }
  return kept;
}

/** Claude Code's request as the provider gets it. The same request always gives the same result, so caches hold. */
export function shortened(body: RequestBody, ours: Tool[]): RequestBody {
  const unlisted = ours.filter(({ onDemand }) => onDemand).map(fullNameOf);
  const tools = body.tools
    ?.filter(({ name }) => !unlisted.includes(String(name)))
    .map((tool) => ({
      ...tool,
      input_schema: shortSchema(tool.input_schema),
      ...BUILT_IN_DEFINITIONS[String(tool.name)],
    }));
  return { ...body, tools, messages: withoutPauses(body.messages) };
}
