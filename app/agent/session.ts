import { join } from 'node:path';
import type { Options, SdkMcpToolDefinition } from '@anthropic-ai/claude-agent-sdk';
import { messageOf } from '../contract/errors.ts';
import type { Cell } from '../engine/types.ts';
import { hooksFor, type Supervisor, TOOL_SERVER } from './hooks.ts';
import { claudeEnvironment, claudeExecutable, type ModelAccess } from './launch.ts';
import type { Tool } from './tool.ts';

const STDERR_KEPT = 2000;

export interface Session {
  cell: Cell;
  workspace: string;
  access: ModelAccess;
  callSeconds: number;
  /** Names the conversation, and a config folder of its own. */
  id: string;
  resume: boolean;
  instructions: string;
  prompt: string;
  builtIns: string[];
  tools: Tool[];
  skillsFolder?: string;
  supervisor: Supervisor;
  /** The prompt is now part of the conversation. */
  heard?(): void;
  said?(text: string): void;
  /** Kills the cell. */
  signal: AbortSignal;
}

export interface Fault {
  of: 'provider' | 'agent' | 'transcript';
  message: string;
}

function served({ name, description, input, ...tool }: Tool): SdkMcpToolDefinition {
  return {
    name,
    description,
    inputSchema: input.shape,
    handler: async (given) => {
      try {
        return { content: [{ type: 'text', text: await tool.run(input.parse(given)) }] };
      } catch (error) {
        return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
      }
    },
  };
}

function optionsFor(session: Session): Options {
  const { cell, access, id } = session;
  return {
    cwd: session.workspace,
    model: access.model,
    title: id,
    ...(session.resume ? { resume: id } : { sessionId: id }),
    pathToClaudeCodeExecutable: claudeExecutable(),
    env: claudeEnvironment(cell, access, join(cell.env.HOME ?? '', '.claude', id), session.callSeconds),
    // The jail and the supervisor decide. Claude Code's own prompts would have nobody to answer them.
    permissionMode: 'default',
    canUseTool: async (_, updatedInput) => ({ behavior: 'allow', updatedInput }),
    hooks: hooksFor(session.supervisor),
    tools: session.builtIns,
    plugins: session.skillsFolder ? [{ type: 'local', path: session.skillsFolder }] : [],
    systemPrompt: { type: 'preset', preset: 'claude_code', append: session.instructions, snapshot: false },
    settingSources: [],
    strictMcpConfig: true,
    settings: {
      disableBundledSkills: true,
      skillOverrides: { 'plugin-authoring': 'off' },
      // At the default, the last skills are listed without their descriptions.
      skillListingBudgetFraction: 0.1,
      autoMemoryEnabled: false,
      attribution: false,
      includeGitInstructions: false,
      disableAutoMode: 'disable',
    },
    settingsDelivery: 'initialize',
    // Otherwise `@/a/path` in a message would inline that file.
    verbatimPrompts: true,
  };
}

/** Runs Claude Code in the cell, for one message, until it or its supervisor stops. Closes the cell. */
export async function runSession(session: Session): Promise<Fault | undefined> {
  const { cell, signal } = session;
  let fault: Fault | undefined;
  let stderr = '';
  const kill = (): void => void cell.close();
  signal.addEventListener('abort', kill);
  try {
    const { createSdkMcpServer, query } = await import('@anthropic-ai/claude-agent-sdk');
    signal.throwIfAborted();
    const server = createSdkMcpServer({ name: TOOL_SERVER, alwaysLoad: true, tools: session.tools.map(served) });
    const options: Options = {
      ...optionsFor(session),
      mcpServers: { [TOOL_SERVER]: server },
      spawnClaudeCodeProcess: ({ command, args, env }) => {
        signal.throwIfAborted();
        const defined = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
        const child = cell.spawn(command, args, Object.fromEntries(defined));
        child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
        return child;
      },
    };
    for await (const message of query({ prompt: session.prompt, options })) {
      if (signal.aborted) break;
      if (message.type === 'result' && message.is_error) {
        const text = message.subtype === 'success' ? message.result : message.errors.join('\n');
        fault = { of: message.terminal_reason === 'api_error' ? 'provider' : 'agent', message: text };
      }
      if (message.type !== 'assistant') continue;
      session.heard?.();
      for (const block of message.error ? [] : message.message.content) {
        if (block.type === 'text' && block.text.trim()) session.said?.(block.text);
      }
    }
  } catch (error) {
    fault ??= { of: 'agent', message: `${messageOf(error)}\n${stderr}`.trim() };
  } finally {
    signal.removeEventListener('abort', kill);
    await cell.close();
  }
  if (signal.aborted) return undefined;
  return session.resume && fault?.message.includes('No conversation found') ? { ...fault, of: 'transcript' } : fault;
}
