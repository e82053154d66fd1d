import { useEffect, useState } from 'react';
import type { Change } from '../../contract/events.ts';
import type { Operations } from '../../contract/index.ts';
import { refresh } from './cache.ts';
import { urlOf } from './client.ts';

const RECONNECT_MS = 2000;

const FIGURES = ['getBusiness', 'listProductProfit', 'listLowStock', 'traceBusiness'] as const;

const staleAfter: Record<Change['topic'], (keyof Operations)[]> = {
  task: ['listTasks', 'getTask', 'listEvents', 'listFiles', 'getOverview', 'getBatch', 'listBatches'],
  inbox: ['listInbox', 'listAlerts', 'getBatch', 'getSchedule'],
  // A store's tags and thresholds decide what the figures, rules and schedules cover.
  stores: [
    'listStores',
    'listConnections',
    'listSecrets',
    'listApprovedSites',
    'listSessions',
    'whoAmI',
    'listBrowserAccounts',
    'listConnectors',
    'listMailboxes',
    'listWorkers',
    'listRules',
    'getRule',
    'listSchedules',
    'getSchedule',
    ...FIGURES,
  ],
  browsers: ['listSessions', 'listWorkers'],
  workers: ['listWorkers'],
  skills: [
    'listSkills',
    'getSyncStatus',
    'listLibrary',
    'readLibraryFile',
    'listNotes',
    'getNoteHistory',
    'listRoutines',
  ],
  changes: ['getCard', 'getChangeSet', 'getEffect', 'listChangeSets', 'listLedger', 'listSiteReads'],
  schedules: ['listSchedules', 'getSchedule', 'listScheduleState', 'listBatches', 'getBatch'],
  rules: ['listRules', 'getRule'],
  routines: ['listRoutines', 'getRoutine'],
  history: ['getEffect', 'getProfit', 'getCoverage', 'listHistorySources', 'listCosts', 'listRates', ...FIGURES],
};

const ofOneTask: (keyof Operations)[] = ['getTask', 'listEvents', 'listFiles'];

function apply({ topic, taskId }: Change): void {
  refresh(
    (name, { id }) => staleAfter[topic].includes(name) && (!taskId || !ofOneTask.includes(name) || id === taskId),
  );
}

/** Keeps every view current, and says whether the server can be reached. */
export function useUpdates(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    const close = (): void => {
      source?.close();
      clearTimeout(timer);
    };
    const open = (): void => {
      close();
      // Browsers allow six connections to a host: were hidden tabs to keep theirs, a seventh tab would hang.
      if (document.hidden) return;
      source = new EventSource(urlOf('changes', {}));
      source.onmessage = (event) => apply(JSON.parse(event.data));
      source.onopen = () => {
        setConnected(true);
        refresh(() => true);
      };
      source.onerror = () => {
        close();
        setConnected(false);
        refresh((name) => name === 'whoAmI');
        timer = window.setTimeout(open, RECONNECT_MS);
      };
    };
    open();
    document.addEventListener('visibilitychange', open);
    return () => {
      close();
      document.removeEventListener('visibilitychange', open);
    };
  }, []);
  return connected;
}
