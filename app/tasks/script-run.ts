import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { cut } from '../contract/text.ts';
import type { Ending } from '../task-records/row.ts';
import { say } from './messages.ts';
import { Run } from './run.ts';
import { printedText, scriptFailure } from './script-failure.ts';

const MAX_OUTPUT_CHARACTERS = 2_000_000;
const DETAIL_CHARACTERS = 2000;
const TITLE_CHARACTERS = 300;

function collect(stream: Readable): () => string {
  let kept = '';
  let dropped = 0;
  stream.setEncoding('utf8').on('data', (text: string) => {
    if (kept.length < MAX_OUTPUT_CHARACTERS) kept += text;
    else dropped += text.length;
  });
  return () =>
    dropped ? `${kept}\n[${dropped} more characters were left out. Write long output to a file.]` : kept.trimEnd();
}

/** Python through the wrapper, as one step. What it prints is the result. */
export async function runScript(run: Run): Promise<Ending> {
  const { records, approvals } = run;
  const { code, title, values } = records.programOf(run.row)!;
  // A report can take a quarter of an hour, so a routine or a set's script has the task's whole time, and that limit ends it.
  const callSeconds =
    run.row.kind === 'routine' || run.row.job.applies ? 2 * 60 * run.budget.limitsOf(run.row).minutes : undefined;
  const jail = await run.jail({ kind: 'script', readable: [], endpoints: [], callSeconds });
  try {
    run.signal.throwIfAborted();
    const child = jail.spawn(jail.wrapper, [], { ...jail.env, SHOPMUX_PARAMS: JSON.stringify(values ?? {}) });
    // Nothing runs until the code is sent, so a task that fails before its step is counted can be queued again.
    const step = randomUUID();
    records.atomically(() => {
      run.countStep();
      const heading = title ?? cut(run.row.goal, TITLE_CHARACTERS);
      records.addEvent(run.id, { type: 'step', step, tool: 'script', input: code, title: heading });
    });
    for (const signal of [run.signal, run.outOfTime]) signal.addEventListener('abort', () => void jail.close());
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    // A wrapper that refuses does not read its input; its exit status and message tell the story.
    child.stdin.on('error', () => {}).end(code);
    const [status] = await once(child, 'close');

    const overtime = status === 0 ? undefined : run.budget.timeReached(run.row);
    const output = [stdout(), stderr()].filter(Boolean).join('\n');
    await run.endStep(step, overtime ? 'unknown' : status === 0 ? 'ok' : 'error', output);
    const asked = approvals.items.openFor(run.id);
    // A script may catch a refusal and exit 0. A set's rows tell for themselves what was not applied.
    const hasCard = asked.some(({ subject }) => subject?.type === 'card');
    const refusal = status === 0 && !run.row.job.applies ? run.leases.refusal(run.id) : undefined;
    const recall = run.leases.recall(run.id);
    const printed = printedText(stdout(), recall);
    if (status === 0 && !hasCard && !refusal) return { status: 'done', result: printed };
    const result = printed || undefined;
    if (overtime) return { status: 'failed', ...overtime, result };
    const said = records.redactorOf(run.row)(stderr()).slice(-DETAIL_CHARACTERS);
    if (asked.length) {
      const needed = say.needsApproval();
      const detail = said ? say.needsApprovalAfter({ said, needed }) : needed;
      return { status: 'failed', reason: 'approval_required', detail, result };
    }
    const detail = refusal ?? (said ? scriptFailure(said, recall) : say.scriptExited({ status }));
    return { status: 'failed', reason: 'script_error', detail, result };
  } finally {
    await jail.close();
  }
}
