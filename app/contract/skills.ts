import { z } from 'zod';
import { Id, Instant, Nothing, operation } from './operation.ts';

export const Skill = z.object({
  name: z.string(),
  description: z.string(),
  source: z.enum(['bundled', 'synced', 'user', 'draft']),
});
export type Skill = z.infer<typeof Skill>;

export const SyncStatus = z.object({
  /** Null where it is not known what this copy came from. */
  source: z.string().nullable(),
  enabled: z.boolean(),
  pinned: z.string().nullable(),
  active: z.object({ origin: z.enum(['bundled', 'synced']), commit: z.string().nullable() }),
  canRollBack: z.boolean(),
  lastCheck: z
    .object({ at: Instant, outcome: z.enum(['updated', 'current', 'refused', 'failed']), message: z.string() })
    .nullable(),
});
export type SyncStatus = z.infer<typeof SyncStatus>;

/** `path` starts with `skills/`, `knowledge/` or `drafts/`. */
export const LibraryFile = z.object({ path: z.string(), source: Skill.shape.source });
export type LibraryFile = z.infer<typeof LibraryFile>;

export const Note = z.object({ topic: z.string(), text: z.string(), updatedAt: Instant });
export type Note = z.infer<typeof Note>;
export const NoteVersion = z.object({ at: Instant, by: z.string(), text: z.string().nullable() });
export type NoteVersion = z.infer<typeof NoteVersion>;

const OfFile = z.object({ path: z.string().min(1).max(500) });
const OfNote = z.object({ store: Id, topic: z.string().trim().min(1).max(80) });

export const skillOperations = {
  listSkills: operation({
    method: 'GET',
    path: '/skills',
    summary: 'The skills in use, and the drafts',
    access: 'member',
    input: Nothing,
    output: z.array(Skill),
  }),
  getSyncStatus: operation({
    method: 'GET',
    path: '/skills/sync',
    summary: 'Which version is in use, and how the last check went',
    access: 'member',
    input: Nothing,
    output: SyncStatus,
  }),
  syncSkills: operation({
    method: 'POST',
    path: '/skills/sync',
    summary: 'Look for newer skills now',
    access: 'admin',
    input: Nothing,
    output: SyncStatus,
  }),
  rollBackSkills: operation({
    method: 'POST',
    path: '/skills/rollback',
    summary: 'Go back to the version before',
    access: 'admin',
    input: Nothing,
    output: SyncStatus,
  }),
  acceptDraft: operation({
    method: 'POST',
    path: '/skills/drafts/:name/accept',
    summary: 'Make a drafted skill one of your own',
    access: 'admin',
    input: z.object({ name: Id }),
    output: Nothing,
  }),
  discardDraft: operation({
    method: 'DELETE',
    path: '/skills/drafts/:name',
    summary: 'Discard a drafted skill',
    access: 'admin',
    input: z.object({ name: Id }),
    output: Nothing,
  }),
  listLibrary: operation({
    method: 'GET',
    path: '/library',
    summary: 'Every file of the skills and the knowledge; for an admin, of the drafts too',
    access: 'member',
    input: Nothing,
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
    input: OfFile.extend({ text: z.string().max(500_000) }),
    output: LibraryFile,
  }),
  removeLibraryFile: operation({
    method: 'DELETE',
    path: '/library/file',
    summary: 'Remove your own file, uncovering the shipped one if there is one',
    access: 'admin',
    input: OfFile,
    output: Nothing,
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
    input: OfNote.extend({ text: z.string().max(20_000) }),
    output: Nothing,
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
