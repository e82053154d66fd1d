import type { Caller } from '../../contract/auth.ts';
import type { skillOperations } from '../../contract/skills.ts';
import type { Skills } from '../../skills/skills.ts';
import type { Stores } from '../../stores/stores.ts';
import type { Handlers } from '../handlers.ts';

/** A draft can quote any store's pages, so a member sees none. */
const seesDrafts = (caller: Caller): boolean => caller.role === 'admin';

export function skillHandlers({
  skills,
  stores,
}: {
  skills: Skills;
  stores: Stores;
}): Handlers<typeof skillOperations> {
  return {
    listSkills: (_, caller) => skills.library().skills(seesDrafts(caller)),
    getSyncStatus: () => skills.status(),
    syncSkills: () => skills.syncNow(),
    rollBackSkills: () => skills.rollBack(),
    pinSkills: ({ commit }) => skills.pin(commit),
    unpinSkills: () => skills.unpin(),
    acceptDraft: ({ name }) => skills.drafts.accept(name),
    discardDraft: ({ name }) => skills.drafts.discard(name),
    listLibrary: (_, caller) => skills.library().list(seesDrafts(caller)),
    readLibraryFile: ({ path }, caller) => skills.library().read(path, seesDrafts(caller)),
    saveLibraryFile: ({ path, text }) => skills.saveFile(path, text),
    removeLibraryFile: ({ path }) => skills.removeFile(path),
    listNotes: ({ store }, caller) => skills.notes.list(stores.resolve(caller, store).id),
    saveNote: ({ store, topic, text }, caller) =>
      skills.notes.save(stores.resolve(caller, store).id, topic, text, caller.name),
    getNoteHistory: ({ store, topic }, caller) => skills.notes.history(stores.resolve(caller, store).id, topic),
  };
}
