import { Pause, Pencil, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Schedule } from '../../contract/schedules.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { OpenCard } from '../inbox/ask-card.tsx';
import { useInbox } from '../inbox/use-inbox.ts';
import { useStoreNames } from '../stores/store-picker.tsx';
import { ActionButton } from '../ui/button.tsx';
import { ConfirmButton, RemoveButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Code, Markdown } from '../ui/text.tsx';
import { Batches } from './batches.tsx';
import { ScheduleForm } from './forms.tsx';
import { TargetInWords } from './target.tsx';
import { formatRun, timingInWords } from './timing.tsx';

export function SchedulePage({ id, editing }: { id: string; editing: boolean }): ReactNode {
  return (
    <Loaded query={useApi('getSchedule', { schedule: id })}>
      {(schedule) => (editing ? <ScheduleForm schedule={schedule} /> : <Content {...schedule} />)}
    </Loaded>
  );
}

function Content({
  id: schedule,
  name,
  timing,
  target,
  work,
  paused,
  problem,
  plan,
  nextRuns,
  owner,
}: Schedule): ReactNode {
  const run = (
    <ActionButton
      tone="primary"
      icon={Play}
      run={() => api.runSchedule({ schedule })}
      onDone={({ id }) => navigate(`/batches/${id}`)}
    >
      {t('schedule.runNow')}
    </ActionButton>
  );
  const actions = (
    <>
      <ActionButton icon={paused ? Play : Pause} run={() => api.editSchedule({ schedule, paused: !paused })}>
        {t(paused ? 'store.resume' : 'store.pause')}
      </ActionButton>
      <Link href={`/schedules/${schedule}/edit`} className="button">
        <Pencil /> {t('edit')}
      </Link>
      <RemoveButton
        name={name}
        consequence={t('schedule.remove.consequence')}
        run={() => api.removeSchedule({ schedule })}
        onDone={() => navigate('/schedules', { replace: true })}
      />
    </>
  );
  return (
    <Page title={name} parent={{ href: '/schedules', label: t('nav.schedules') }} actions={run}>
      <Body>
        {problem && <Note level="warning">{problem}</Note>}
        <Section title={timingInWords(timing)} actions={actions}>
          <Facts
            facts={[
              [
                t('schedule.nextRuns'),
                paused ? t('store.paused') : nextRuns.map((at) => <div key={at}>{formatRun(at, timing.zone)}</div>),
              ],
              [t('nav.stores'), <TargetInWords key="target" target={target} />],
              [
                t('task.kind.routine'),
                work.routine && (
                  <Link key="routine" href={`/routines/${work.routine}`}>
                    {work.routine}
                  </Link>
                ),
              ],
              ...Object.entries(work.params ?? {}).map(([key, value]): [string, string] => [key, String(value)]),
              [
                t('work'),
                work.goal && (
                  <p key="goal" className="plain">
                    {work.goal}
                  </p>
                ),
              ],
              [t('task.kind.script'), work.script && <Code key="script">{work.script}</Code>],
              [t('task.marketplace'), work.marketplace],
              [t('autonomy'), work.autonomy && t(`autonomy.${work.autonomy}`)],
              [t('schedule.owner'), owner],
            ]}
          />
        </Section>
        {plan && <Plan schedule={schedule} plan={plan} />}
        <Section title={t('batches')}>
          <Batches schedule={schedule} />
        </Section>
        <State schedule={schedule} />
      </Body>
    </Page>
  );
}

function Plan({
  schedule,
  plan: { status, text, task },
}: {
  schedule: string;
  plan: NonNullable<Schedule['plan']>;
}): ReactNode {
  const item = useInbox().data?.find((each) => task && each.task === task);
  const action = task ? (
    <Link href={`/tasks/${task}`} className="button">
      {t('inbox.openTask')}
    </Link>
  ) : (
    <ActionButton run={() => api.planSchedule({ schedule })}>{t('schedule.planAgain')}</ActionButton>
  );
  return (
    <Section title={t('kind.plan')} hint={t(`schedule.plan.${status}`)} actions={action}>
      {item && <OpenCard item={item} />}
      {text && (
        <div className="card padded">
          <Markdown text={text} />
        </div>
      )}
    </Section>
  );
}

function State({ schedule }: { schedule: string }): ReactNode {
  const entries = useApi('listScheduleState', { schedule }).data ?? [];
  const namesOf = useStoreNames();
  if (!entries.length) return null;
  return (
    <Section title={t('state.title')} hint={t('state.hint')}>
      <div className="card list">
        {[...new Set(entries.map(({ storeId }) => storeId))].map((store) => (
          <div key={store} className="item">
            <span className="grow">
              <strong>{namesOf([store])}</strong>
              {entries
                .filter(({ storeId }) => storeId === store)
                .map(({ key, value }) => (
                  <small key={key} className="mono clip">
                    {key} = {JSON.stringify(value)}
                  </small>
                ))}
            </span>
            <ConfirmButton
              question={t('state.clear.question', { name: namesOf([store]) })}
              consequence={t('state.clear.consequence')}
              verb={t('state.clear')}
              run={() => api.clearScheduleState({ schedule, store })}
            >
              {t('state.clear')}
            </ConfirmButton>
          </div>
        ))}
      </div>
    </Section>
  );
}
