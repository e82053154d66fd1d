import { z } from 'zod';
import { Expected } from './expected.ts';
import { say } from './messages.ts';
import { Id, Instant, operation, ShownText } from './operation.ts';
import { rule } from './validation.ts';

export const Skill = z.object({
  name: z.string(),
  description: z.string(),
  source: z.enum(['bundled', 'synced', 'user', 'draft']),
});
export type Skill = z.infer<typeof Skill>;

/** A skill's `done.json`: what must hold before a task that used the skill can end `done`. */
export const DoneRule = z.strictObject({
  /** For the reviewing agent. */
  criteria: z.array(z.string().min(1).max(1000)).min(1).max(20),
  /** The result cites a file that this run downloaded. */
  evidence: z.boolean().default(false),
  /** What the site lists, such as `campaign`. The result covers every listed id. */
  covers: z.string().min(1).max(100).optional(),
  /** The evidence is for the period, and the marketplace, that were asked for. */
  period: z.boolean().default(false),
  marketplace: z.boolean().default(false),
});
export type DoneRule = z.infer<typeof DoneRule>;

const Slug = z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/, rule(say.slug()));
const Markdown = z.string().trim().min(1).max(100_000);

/** Prose only, so that an agent can write neither site rules nor done-checks. */
export const SkillDraft = z.object({
  name: Slug,
  description: z.string().trim().min(1).max(1000).describe('What the skill does, and when to use it'),
  instructions: Markdown.describe('The body of SKILL.md, without front matter'),
  references: z
    .array(z.object({ name: Slug, text: Markdown }))
    .max(20)
    .optional()
    .describe('Details to load on demand, each saved as references/<name>.md'),
});
export type SkillDraft = z.infer<typeof SkillDraft>;

export const SyncStatus = z.object({
  /** Null where it is not known what this copy came from. */
  source: z.string().nullable(),
  enabled: z.boolean(),
  pinned: z.string().nullable(),
  active: z.object({ origin: z.enum(['bundled', 'synced']), commit: z.string().nullable() }),
  canRollBack: z.boolean(),
  lastCheck: z
    .object({ at: Instant, outcome: z.enum(['updated', 'current', 'refused', 'failed']), message: ShownText })
    .nullable(),
  /** Why a synced version or one of the user's own files is not in use. */
  problems: z.array(ShownText),
});
export type SyncStatus = z.infer<typeof SyncStatus>;
export type HeldSyncStatus = z.input<typeof SyncStatus>;

/** `path` starts with `skills/`, `knowledge/` or `drafts/`. */
export const LibraryFile = z.object({ path: z.string(), source: Skill.shape.source });
export type LibraryFile = z.infer<typeof LibraryFile>;

export const Note = z.object({ topic: z.string(), text: z.string(), updatedAt: Instant });
export type Note = z.infer<typeof Note>;
export const NoteVersion = z.object({ at: Instant, by: z.string(), text: z.string().nullable() });
export type NoteVersion = z.infer<typeof NoteVersion>;

export const NoteInput = z.object({
  topic: z.string().trim().min(1).max(80),
  text: z.string().trim().max(20_000).describe('Replaces the note on this topic; empty removes it'),
});

const OfFile = z.object({ path: z.string().min(1).max(500) });
const OfNote = z.object({ store: Id, topic: NoteInput.shape.topic });

export const skillOperations = {
  listSkills: operation({
    method: 'GET',
    path: '/skills',
    summary: 'The skills in use; for an admin, the drafts too',
    access: 'member',
    output: z.array(Skill),
  }),
  getSyncStatus: operation({
    method: 'GET',
    path: '/skills/sync',
    summary: 'Which version is in use, and how the last check went',
    access: 'member',
    output: SyncStatus,
  }),
  syncSkills: operation({
    method: 'POST',
    path: '/skills/sync',
    summary: 'Look for newer skills now',
    access: 'admin',
    output: SyncStatus,
  }),
  rollBackSkills: operation({
    method: 'POST',
    path: '/skills/rollback',
    summary: 'Go back to the version before',
    access: 'admin',
    output: SyncStatus,
  }),
  pinSkills: operation({
    method: 'PUT',
    path: '/skills/pin',
    summary: 'Stay on a commit; left out, on the one in use',
    access: 'admin',
    input: z.object({ commit: z.string().trim().min(1).max(64).optional() }),
    output: SyncStatus,
  }),
  unpinSkills: operation({
    method: 'DELETE',
    path: '/skills/pin',
    summary: 'Follow the source again',
    access: 'admin',
    output: SyncStatus,
  }),
  acceptDraft: operation({
    method: 'POST',
    path: '/skills/drafts/:name/accept',
    summary: 'Make a drafted skill one of your own',
    access: 'admin',
    input: z.object({ name: Id }),
  }),
  discardDraft: operation({
    method: 'DELETE',
    path: '/skills/drafts/:name',
    summary: 'Discard a drafted skill',
    access: 'admin',
    input: z.object({ name: Id }),
  }),
  listLibrary: operation({
    method: 'GET',
    path: '/library',
    summary: 'Every file of the skills and the knowledge; for an admin, of the drafts too',
    access: 'member',
    output: z.array(LibraryFile),
  }),
  readLibraryFile: operation({
    method: 'GET',
    path: '/library/file',
    summary: 'One file’s text',
    access: 'member',
    input: OfFile,
    output: LibraryFile.extend({ text: z.string() }),
  }),
  saveLibraryFile: operation({
    method: 'PUT',
    path: '/library/file',
    summary: 'Save a file as your own, which sync never overwrites',
    access: 'admin',
    input: OfFile.extend({ text: z.string().max(500_000), expected: Expected }),
    output: LibraryFile,
  }),
  removeLibraryFile: operation({
    method: 'DELETE',
    path: '/library/file',
    summary: 'Remove your own file, uncovering the shipped one if there is one',
    access: 'admin',
    input: OfFile,
  }),
  listNotes: operation({
    method: 'GET',
    path: '/stores/:store/notes',
    summary: 'A store’s notes',
    access: 'member',
    input: z.object({ store: Id }),
    output: z.array(Note),
  }),
  saveNote: operation({
    method: 'PUT',
    path: '/stores/:store/note',
    summary: 'Write or correct a note; empty text removes it',
    access: 'member',
    input: NoteInput.extend({ store: Id, expected: Expected }),
  }),
  getNoteHistory: operation({
    method: 'GET',
    path: '/stores/:store/note/history',
    summary: 'A note’s versions, newest first',
    access: 'member',
    input: OfNote,
    output: z.array(NoteVersion),
  }),
};
