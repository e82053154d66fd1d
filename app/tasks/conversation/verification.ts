import { randomUUID } from 'node:crypto';
import { relative, resolve } from 'node:path';
import type { Delivery } from '../../agent/tool.ts';
import { REVIEWER_BUILT_INS, REVIEWER_INSTRUCTIONS, verdictTool } from '../../agent/tools.ts';
import { inChild } from '../../analysis/calls.ts';
import { periodProblem } from '../../analysis/period.ts';
import type { Artifacts } from '../../artifacts/artifacts.ts';
import type { Changes } from '../../changes/changes.ts';
import { textOf } from '../../contract/errors.ts';
import { hasEnded } from '../../contract/events.ts';
import type { DoneRule } from '../../contract/skills.ts';
import { lines, sentences, shown, type Text } from '../../contract/text.ts';
import { findMarketplace } from '../../marketplaces/marketplaces.ts';
import { awakeTimeout } from '../../platform/clock.ts';
import { sha256Of } from '../../platform/files.ts';
import { openInside } from '../../platform/workspace.ts';
import type { Upstream } from '../../providers/upstream.ts';
import type { Snapshot } from '../../skills/snapshots.ts';
import { outputsOf } from '../../task-records/files.ts';
import { say } from '../messages.ts';
import type { Run } from '../run.ts';
import type { ClaudeLauncher } from './claude-launcher.ts';

type Facts = Awaited<ReturnType<typeof inChild<'describe'>>> & { path: string };

interface Findings {
  problems: Text[];
  /** What the server read in the files, for the reviewer. */
  facts: object[];
}

const IDS_NAMED = 20;

async function isOriginal({ records, id, workspace }: Run, artifacts: Artifacts, given: string): Promise<boolean> {
  const file = await openInside(workspace, given).catch(() => undefined);
  if (!file) return false;
  const [path, sha256] = [relative(workspace, resolve(workspace, given)), await sha256Of(file.createReadStream())];
  return (
    records.hasAttachment(id, { path, sha256 }) || artifacts.ofRound(id, sha256).some((each) => each.path === path)
  );
}

function periodProblems(files: Facts[], { period }: Delivery): Text[] {
  if (!period) return [say.noPeriod()];
  const problems = files.map((file) => periodProblem(file.period, { start: period.from, end: period.to }));
  return problems.includes(undefined)
    ? []
    : problems.map((problem, at) => say.inFile({ path: files[at]!.path, problem: problem! }));
}

function marketplaceProblems(files: Facts[], asked: string | null): Text[] {
  const wanted = asked ? findMarketplace(asked) : undefined;
  if (!wanted) return [];
  return files.flatMap(({ path, countries, currencies }) => {
    // A report may cover several countries; the analysis keeps them apart.
    const lacksCountry = wanted.country && countries.length && !countries.includes(wanted.country);
    const lacksCurrency = currencies.length && !currencies.includes(wanted.currency);
    const held = [...countries, ...currencies].join(', ');
    return lacksCountry || lacksCurrency ? say.otherMarketplace({ path, held, asked: asked! }) : [];
  });
}

function coverageProblems(files: Facts[], noun: string, { covered = [] }: Delivery): Text[] {
  if (files.every(({ ids }) => !ids)) return [say.nothingListed({ noun })];
  const listed = new Map(files.flatMap(({ ids }) => ids ?? []).map(({ id, name }) => [id, name]));
  const claimed = new Set(covered);
  // A file with names only lists the same campaigns as one with ids.
  for (const [id, name] of listed) if (name && claimed.has(id)) claimed.add(name);
  const missing = [...listed.keys()].filter((id) => !claimed.has(id));
  if (!missing.length) return [];
  const named = `${missing.slice(0, IDS_NAMED).join(', ')}${missing.length > IDS_NAMED ? ', …' : ''}`;
  return [say.notCovered({ count: missing.length, count2: listed.size, noun, named })];
}

/** The part of a skill's rule that is data. The list, period and marketplace come from the files, not from the agent. */
async function checkEvidence(run: Run, artifacts: Artifacts, rule: DoneRule, delivery: Delivery): Promise<Findings> {
  const readsFiles = rule.period || rule.marketplace || rule.covers;
  if (!rule.evidence && !readsFiles) return { problems: [], facts: [] };
  const paths = [...new Set(delivery.evidence)];
  const problems = paths.length ? [] : [say.noEvidence()];
  for (const path of paths) {
    if (!(await isOriginal(run, artifacts, path))) problems.push(say.notOriginal({ path }));
  }
  if (problems.length) return { problems, facts: [] };

  const files: Facts[] = [];
  const unreadable: Text[] = [];
  for (const path of paths) {
    await inChild('describe', { workspace: run.workspace, path, covers: rule.covers }).then(
      (facts) => files.push({ ...facts, path }),
      (error: unknown) => unreadable.push(say.inFile({ path, problem: textOf(error) })),
    );
  }
  if (!files.length) return { problems: readsFiles ? unreadable : [], facts: [] };
  return {
    problems: [
      ...(rule.period ? periodProblems(files, delivery) : []),
      ...(rule.marketplace ? marketplaceProblems(files, run.row.marketplace) : []),
      ...(rule.covers ? coverageProblems(files, rule.covers, delivery) : []),
    ],
    facts: files.map(({ path, kind, rowCount, period, marketplaces, currencies, warnings, ids }) => ({
      path,
      kind,
      rowCount,
      period,
      marketplaces,
      currencies,
      warnings,
      listed: ids?.length,
    })),
  };
}

const REVIEW_MS = 10 * 60_000;
const REVIEW_TURNS = 15;
const STEP_EVENTS_SHOWN = 120;
const STEP_CHARACTERS = 1500;
const ASKED_FOR =
  'The result answers what the operator asked, for the period and the marketplace that they asked about.';

/** A skill stays in the conversation once loaded, so its rule holds for follow-ups too, however it was read. */
function rulesInUse({ records, id }: Run, skills: Snapshot): DoneRule[] {
  const steps = records.events(id, 'step');
  return [...skills.done].flatMap(([name, rule]) => {
    const used = steps.some(({ tool, input }) =>
      tool === 'Skill'
        ? input.match(/"skill":"\s*\/?(?:shopmux:)?([^"\s]+)/)?.[1] === name
        : input.includes(`/${name}/SKILL.md`),
    );
    return used ? rule : [];
  });
}

function routineMissing({ records, id, row }: Run): Text[] {
  const isMissing = row.job.distils && !records.select("WHERE parent = ? AND status = 'done'", id).length;
  return isMissing ? [say.noReplayPassed()] : [];
}

function stepsOfThisRound({ records, id }: Run): string[] {
  const events = records.events(id, 'status', 'step', 'step_result');
  const start = events.findLastIndex((event) => event.type === 'status' && hasEnded(event.status));
  return events
    .slice(start + 1)
    .flatMap((event) => {
      if (event.type === 'status') return [];
      return event.type === 'step' ? `${event.tool}: ${event.input}` : `${event.outcome}: ${event.output}`;
    })
    .slice(-STEP_EVENTS_SHOWN)
    .map((text) => text.slice(0, STEP_CHARACTERS));
}

async function review(
  claude: ClaudeLauncher,
  run: Run,
  upstream: Upstream,
  criteria: string[],
  delivery: Delivery,
  facts: object[],
): Promise<Text[]> {
  const dossier = {
    criteria,
    conversation: run.records.events(run.id, 'message', 'asked', 'answered'),
    marketplace: run.row.marketplace,
    delivered: { ...delivery, covered: delivery.covered?.length },
    factsFromTheServer: facts,
    files: (await outputsOf(run.workspace)).slice(0, 200),
    steps: stepsOfThisRound(run),
  };
  let problems: Text[] | undefined;
  let turns = 0;
  const session = {
    upstream,
    browser: false,
    id: randomUUID(),
    instructions: { fixed: REVIEWER_INSTRUCTIONS },
    builtIns: REVIEWER_BUILT_INS,
    tools: [verdictTool(criteria, (found) => (problems ??= found))],
    supervisor: {
      before: async () => undefined,
      after: async () => {},
      goOn: async () => !problems && ++turns < REVIEW_TURNS,
    },
    signal: awakeTimeout(REVIEW_MS),
  };
  const ask = (prompt: string, resume: boolean): Promise<{ message: Text } | undefined> =>
    claude.run(run, { ...session, prompt, resume }).catch((error: unknown) => ({ message: textOf(error) }));
  let fault = await ask(`Review this work.\n${JSON.stringify(dossier, null, 1)}`, false);
  if (!problems && !fault) fault = await ask('Only the tool counts. Call `verdict` now.', true);
  return problems ?? [sentences([say.noVerdict(), fault?.message])];
}

/** Holds a result to the change sets of its task, and to the definition of done of each skill that was used. */
export class Verifier {
  constructor(
    private readonly claude: ClaudeLauncher,
    private readonly changes: Pick<Changes, 'unfinished'>,
    private readonly artifacts: Artifacts,
  ) {}

  /** Why the delivery may not be called done. With no rule in use it makes no model call. */
  async verify(run: Run, skills: Snapshot, upstream: Upstream, delivery: Delivery): Promise<Text[]> {
    const unfinished = [...this.changes.unfinished(run.id), ...routineMissing(run)];
    // What is checked of a routine is its replay, and not the job that it will do.
    const rules = run.row.job.distils ? [] : rulesInUse(run, skills);
    if (!rules.length && !unfinished.length) return [];
    const findings = await Promise.all(rules.map((rule) => checkEvidence(run, this.artifacts, rule, delivery)));
    const found = [...unfinished, ...findings.flatMap((each) => each.problems)];
    let problems = [...new Map(found.map((problem) => [shown(problem), problem])).values()];
    if (!problems.length) {
      const criteria = [...new Set([ASKED_FOR, ...rules.flatMap((rule) => rule.criteria)])];
      const facts = findings.flatMap((each) => each.facts);
      problems = await review(this.claude, run, upstream, criteria, delivery, facts);
    }
    run.signal.throwIfAborted();
    const text = problems.length ? say.checksFailed({ problems: lines(problems) }) : say.checksPassed();
    run.records.addEvent(run.id, { type: 'notice', level: problems.length ? 'warning' : 'info', text });
    return problems;
  }
}
