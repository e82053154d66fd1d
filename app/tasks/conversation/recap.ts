import type { Records } from '../records/records.ts';

const ENTRY_CHARACTERS = 1500;
const RECENT_ENTRIES = 40;

/** The task so far, from its events, for an agent whose own transcript is lost. */
export function recapOf(records: Records, taskId: string): string {
  const events = records.events(taskId, 'message', 'asked', 'answered', 'checkpoint', 'result', 'step', 'step_result');
  const lines = events.flatMap((event, at) => {
    if (event.type !== 'step' && event.type !== 'step_result') return JSON.stringify(event);
    return at < events.length - RECENT_ENTRIES ? [] : JSON.stringify(event).slice(0, ENTRY_CHARACTERS);
  });
  return `Your earlier conversation was lost. This is the task's record; the first message is its goal.\n${lines.join('\n')}`;
}
