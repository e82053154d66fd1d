import type { Approvals } from '../approvals/approvals.ts';
import { AppError, textOf } from '../contract/errors.ts';
import { type HeldRoutine, RoutineCode, RoutineName, VersionSummary } from '../contract/routines.ts';
import type { Subject } from '../contract/subjects.ts';
import { lines, mapText, type Message, paragraphs, sentences, shown } from '../contract/text.ts';
import type { Feed } from '../platform/feed.ts';
import { log } from '../platform/log.ts';
import { decodedText } from '../skills/formats.ts';
import type { Skills } from '../skills/skills.ts';
import type { Files } from '../skills/trees.ts';
import type { Database } from '../storage/database.ts';
import { headerOf, withPlainLines } from './header.ts';
import { say } from './messages.ts';
import { labelOf } from './params.ts';
import { type NewVersion, RoutineVersions, type RoutineVersion } from './versions.ts';
import { fenced } from './words.ts';

/** The routines in skills' `routines` folders, and why any of them cannot be used. */
function shippedIn(files: Files): { routines: NewVersion[]; problems: Message[] } {
  const routines = new Map<string, NewVersion>();
  const problems: Message[] = [];
  for (const [path, content] of files) {
    const [, skill, name] = /^skills\/([^/]+)\/routines\/([^/]+)\.py$/.exec(path) ?? [];
    if (!skill || !name) continue;
    const code = withPlainLines(decodedText(content));
    try {
      if (!RoutineName.safeParse(name).success) throw new AppError('invalid', say.badFileName());
      if (!RoutineCode.safeParse(code).success)
        throw new AppError('invalid', say.badLength({ maxLength: RoutineCode.maxLength! }));
      if (routines.has(name)) throw new AppError('invalid', say.nameInOtherSkill());
      headerOf(code);
      routines.set(name, { name, code, source: 'shipped', note: '', replay: null, savedBy: `the skill ${skill}` });
    } catch (error) {
      problems.push(say.atPath({ path, problem: textOf(error) }));
    }
  }
  return { routines: [...routines.values()], problems };
}

interface RoutineDeps {
  database: Database;
  feed: Feed;
  skills: Pick<Skills, 'library'>;
  versions: RoutineVersions;
  approvals: Approvals;
  isScheduled(name: string): boolean;
}

type MaySee = (taskId: string) => boolean;

const UNUSABLE: Subject = { type: 'routines', id: 'unusable' };

const subjectOf = ({ name, version }: RoutineVersion): Subject => ({ type: 'routine', id: name, version });

function missing(name: string, version?: number): AppError {
  return new AppError('not_found', version ? say.noVersion({ name, version }) : say.noRoutine({ name }));
}

/** Which version of each routine may run. `tasks/` runs them. */
export class Routines {
  readonly versions: RoutineVersions;
  private problems = '';

  constructor(private readonly deps: RoutineDeps) {
    this.versions = deps.versions;
    deps.approvals.onDecided('routine', ({ id, version }, decision, by) => {
      this.decide(id, version, decision === 'approved' ? 'accepted' : 'rejected', by.name);
    });
  }

  /** Takes in what the skills ship, now and after each change. Gives the function that stops it. */
  followSkills(): () => void {
    const follow = (): void => {
      try {
        this.takeShipped();
      } catch (error) {
        log.error({ err: error }, 'The skills’ routines could not be read');
      }
    };
    follow();
    return this.deps.feed.subscribe(({ topic }) => topic === 'skills' && follow());
  }

  list(maySee: MaySee): HeldRoutine[] {
    const names = this.versions.namesInUse().filter((name) => this.visible(name, maySee).length);
    return names.map((name) => this.get(name, undefined, maySee));
  }

  get(name: string, number?: number, maySee: MaySee = () => true): HeldRoutine {
    const all = this.visible(name, maySee);
    const [current, proposed] = (['accepted', 'proposed'] as const).map((wanted) =>
      all.find(({ status }) => status === wanted),
    );
    const chosen = number ? all.find(({ version }) => version === number) : (current ?? proposed ?? all[0]);
    if (!chosen) throw missing(name, all.length ? number : undefined);
    const { description, params } = headerOf(chosen.code);
    return {
      name,
      description,
      params: Object.fromEntries(
        Object.entries(params).map(([key, param]) => [key, { ...param, label: labelOf(key, param) }]),
      ),
      current: current?.version ?? null,
      proposed: proposed?.version ?? null,
      scheduled: this.deps.isScheduled(name),
      version: chosen.version,
      code: chosen.code,
      diff: this.versions.diffOf(chosen),
      versions: all.map((each) => VersionSummary.parse(each)),
    };
  }

  /** The version that runs. */
  current(name: string): RoutineVersion {
    const current = this.versions.newest(name, 'accepted');
    if (current) return current;
    const step = this.get(name).proposed ? say.adminAccepts({ name }) : say.saveAgain();
    throw new AppError('conflict', say.noneAccepted({ name, step }));
  }

  replayEnded(taskId: string, passed: boolean): void {
    const version = this.versions.replayedBy(taskId);
    if (version?.status !== 'replaying') return;
    if (passed) this.propose(version, say.passedReplay());
    else this.setStatus(version, 'failed');
  }

  decide(name: string, number: number, status: 'accepted' | 'rejected', by: string): HeldRoutine {
    const version = this.versions.find(name, number);
    if (!version) throw missing(name, number);
    if (version.status !== 'proposed' && !(version.status === 'accepted' && status === 'rejected')) {
      throw new AppError('conflict', say.alreadySettled({ number, name, status: version.status, status2: status }));
    }
    this.setStatus(version, status, by);
    return this.get(name, number);
  }

  /** Until an admin has accepted it, a version may hold anything from the store that it was written in. */
  private visible(name: string, maySee: MaySee): RoutineVersion[] {
    return this.versions.of(name).filter(({ status, replay }) => status === 'accepted' || !replay || maySee(replay));
  }

  private setStatus(version: RoutineVersion, status: RoutineVersion['status'], by?: string): void {
    this.deps.database.transaction(() => {
      this.versions.setStatus(version, status, by);
      this.deps.approvals.clearAlert(
        subjectOf(version),
        by ? (status === 'accepted' ? 'approved' : 'denied') : 'withdrawn',
        by,
      );
    })();
    this.deps.feed.publish({ topic: 'routines', storeId: null });
  }

  private propose(version: RoutineVersion, why: Message): void {
    const { name, note, savedBy, code } = version;
    const others = this.versions.of(name).filter(({ status }) => status === 'proposed' || status === 'accepted');
    if (others.some((other) => other.version > version.version)) return this.setStatus(version, 'superseded');
    for (const other of others) if (other.status === 'proposed') this.setStatus(other, 'superseded');
    this.setStatus(version, 'proposed');
    const diff = this.versions.diffOf(version);
    const text = paragraphs([
      say.waitsForAdmin({ version: version.version, name, standing: why }),
      mapText(
        sentences([version.source === 'shipped' ? say.fromSkill({ savedBy }) : say.from({ savedBy }), note]),
        fenced,
      ),
      diff ? fenced(diff, 'diff') : fenced(code, 'python'),
    ]);
    this.deps.approvals.alert(subjectOf(version), say.title({ name }), text, 'approval');
  }

  private takeShipped(): void {
    const { database, skills } = this.deps;
    const { routines, problems } = shippedIn(skills.library().files);
    for (const shipped of routines) {
      const all = this.versions.of(shipped.name);
      const last = all.find(({ source }) => source === 'shipped');
      if (last?.code === shipped.code) continue;
      database.transaction(() => {
        const version = this.versions.add(shipped);
        if (this.deps.isScheduled(shipped.name)) this.propose(version, say.scheduleKeepsOld());
        else if (all.length && !last) this.propose(version, say.replacesOwn());
        else {
          for (const each of all) if (each.status === 'proposed') this.setStatus(each, 'superseded');
          this.setStatus(version, 'accepted');
        }
      })();
    }
    const text = shown(lines(problems));
    if (text !== this.problems || !text) this.deps.approvals.clearAlert(UNUSABLE);
    if (text && text !== this.problems)
      this.deps.approvals.alert(UNUSABLE, say.unusable(), mapText(lines(problems), fenced));
    this.problems = text;
  }
}
