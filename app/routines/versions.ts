import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { VersionSummary } from '../contract/routines.ts';
import { type Database, selectRows, selectValues } from '../storage/database.ts';

export interface RoutineVersion extends VersionSummary {
  name: string;
  /** The version that was in use when this one was saved. */
  base: number | null;
  code: string;
}

export type NewVersion = Pick<RoutineVersion, 'name' | 'code' | 'source' | 'note' | 'replay' | 'savedBy'>;

/** Every version of every routine. */
export class RoutineVersions {
  constructor(private readonly database: Database) {}

  add(fields: NewVersion): RoutineVersion {
    const base = this.newest(fields.name, 'accepted')?.version ?? null;
    return this.database
      .prepare<object, RoutineVersion>(
        `INSERT INTO routine_versions (name, version, source, status, base, note, replay, savedBy, createdAt, code)
         SELECT :name, coalesce(max(version), 0) + 1, :source, 'replaying', :base, :note, :replay, :savedBy, :now, :code
         FROM routine_versions WHERE name = :name RETURNING *`,
      )
      .get({ ...fields, base, now: new Date().toISOString() })!;
  }

  setStatus(
    { name, version }: RoutineVersion,
    status: RoutineVersion['status'],
    decidedBy: string | null = null,
  ): void {
    this.database
      .prepare('UPDATE routine_versions SET status = ?, decidedBy = ? WHERE name = ? AND version = ?')
      .run(status, decidedBy, name, version);
  }

  find(name: string, version: number): RoutineVersion | undefined {
    return this.select('name = ? AND version = ?', name, version)[0];
  }

  replayedBy(taskId: string): RoutineVersion | undefined {
    return this.select('replay = ?', taskId)[0];
  }

  newest(name: string, status: RoutineVersion['status']): RoutineVersion | undefined {
    return this.select('name = ? AND status = ? ORDER BY version DESC LIMIT 1', name, status)[0];
  }

  /** Newest first. */
  of(name: string): RoutineVersion[] {
    return this.select('name = ? ORDER BY version DESC', name);
  }

  namesInUse(): string[] {
    const sql = "SELECT DISTINCT name FROM routine_versions WHERE status IN ('accepted', 'proposed') ORDER BY name";
    return selectValues(this.database, sql);
  }

  diffOf({ name, version, base, code }: RoutineVersion): string | null {
    const old = base && this.find(name, base);
    if (!old) return null;
    const options = { headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(
      `${name} v${base}`,
      `${name} v${version}`,
      old.code,
      code,
      undefined,
      undefined,
      options,
    );
  }

  private select(where: string, ...values: unknown[]): RoutineVersion[] {
    return selectRows(this.database, `SELECT * FROM routine_versions WHERE ${where}`, ...values);
  }
}
