import { findChrome } from '../browsers/chrome-path.ts';
import { messageOf } from '../contract/errors.ts';
import type { Check } from '../contract/system.ts';
import type { Engine } from '../engine/engine.ts';
import type { SettingsFile } from '../storage/settings.ts';

function chromeProblem(settings: SettingsFile): string | undefined {
  try {
    return findChrome(settings.get('browser.path')) ? undefined : 'Chrome is not installed. Run: shopmux setup';
  } catch (error) {
    return messageOf(error);
  }
}

/** What keeps a running server from doing tasks. Each text ends with its fix. */
export function problemsOf(settings: SettingsFile, engine: Engine): Check[] {
  const problems = {
    browser: chromeProblem(settings),
    engine: engine.problem,
    jail: engine.jailProblem,
  };
  return Object.entries(problems).flatMap(([name, detail]) => (detail ? [{ name, ok: false, detail, fix: null }] : []));
}
