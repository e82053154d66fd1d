import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { AppError } from '../contract/errors.ts';
import type { Cell } from '../engine/types.ts';

/** Claude Code assumes a million tokens for a model that it does not know, and would never compact in time. */
const OTHER_MODELS = { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '128000', CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' };
/** So that the wrapper's own time-out, which explains itself, comes first. */
const WRAPPER_MARGIN_SECONDS = 15;

export interface ModelAccess {
  model: string;
  baseUrl: string;
  token: string;
}

export function claudeExecutable(): string {
  const name = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
  try {
    return join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), 'claude');
  } catch {
    throw new AppError('unavailable', `Claude Code (${name}) is not installed. Run \`npm ci --include=optional\`.`);
  }
}

/** All of Claude Code's environment. Nothing comes from the server's own. */
export function claudeEnvironment(
  cell: Cell,
  access: ModelAccess,
  configFolder: string,
  callSeconds: number,
): Record<string, string> {
  const timeout = String(Math.ceil(callSeconds + WRAPPER_MARGIN_SECONDS) * 1000);
  return {
    ...cell.env,
    SHELL: '/bin/bash',
    CLAUDE_CONFIG_DIR: configFolder,
    ANTHROPIC_BASE_URL: access.baseUrl,
    ANTHROPIC_API_KEY: access.token,
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1',
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    ENABLE_TOOL_SEARCH: 'false',
    BASH_DEFAULT_TIMEOUT_MS: timeout,
    BASH_MAX_TIMEOUT_MS: timeout,
    ...(!access.model.includes('claude') && OTHER_MODELS),
  };
}
