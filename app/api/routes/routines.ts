import type { routineOperations } from '../../contract/routines.ts';
import type { Routines } from '../../routines/routines.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { Handlers } from '../handlers.ts';

export function routineHandlers({
  routines,
  tasks,
}: {
  routines: Routines;
  tasks: Tasks;
}): Handlers<typeof routineOperations> {
  return {
    listRoutines: (_, caller) => routines.list((task) => tasks.maySee(caller, task)),
    getRoutine: ({ name, version }, caller) => routines.get(name, version, (task) => tasks.maySee(caller, task)),
    distilRoutine: ({ id, name }, caller) => tasks.distil(caller, id, name),
    saveRoutine: ({ store, ...draft }, caller) => tasks.saveRoutine(caller, store, draft),
    acceptRoutine: ({ name, version }, caller) => routines.decide(name, version, 'accepted', caller.name),
    rejectRoutine: ({ name, version }, caller) => routines.decide(name, version, 'rejected', caller.name),
  };
}
