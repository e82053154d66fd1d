import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Schedule } from '../../contract/schedules.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { editOf } from '../ui/edit.tsx';
import { Form, NameField } from '../ui/form.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { isDailyCheck } from './daily-check.tsx';
import { TargetFields, targetFrom } from './target.tsx';
import { TimingFields, usualTiming } from './timing.tsx';
import { WorkFields, workFrom } from './work.tsx';

/** `children` is the form, given the fields that a schedule and a batch share. */
function JobPage({
  title,
  schedule,
  children,
}: {
  title: string;
  schedule?: Schedule;
  children: (fields: ReactNode) => ReactNode;
}): ReactNode {
  const [routine] = useParam('routine');
  const [daily] = useParam('daily');
  const providers = useApi('listProviders', {});
  const routines = useApi('listRoutines', {}, { gcTime: 0 });
  return (
    <Page title={title} parent={{ href: '/schedules', label: t('nav.schedules') }}>
      <Body narrow>
        <Loaded query={providers}>
          {(known) => (
            <Loaded query={routines}>
              {(saved) =>
                children(
                  <>
                    <WorkFields
                      work={schedule?.work ?? { routine: routine ?? (daily && saved.find(isDailyCheck)?.name) }}
                      providers={known}
                      routines={saved}
                    />
                    <TargetFields target={schedule?.target ?? (daily ? { all: true } : undefined)} />
                  </>,
                )
              }
            </Loaded>
          )}
        </Loaded>
      </Body>
    </Page>
  );
}

export function ScheduleForm(props: { schedule?: Schedule }): ReactNode {
  const [schedule] = useState(props.schedule);
  const [daily] = useParam('daily');
  const [timing, setTiming] = useState(schedule?.timing ?? usualTiming);
  const save = async (values: Values): Promise<Schedule> => {
    const definition = { name: values.text('name'), timing, target: targetFrom(values), work: workFrom(values) };
    return schedule
      ? api.editSchedule({ schedule: schedule.id, ...editOf(schedule, definition) })
      : api.addSchedule(definition);
  };
  return (
    <JobPage title={schedule ? t('editNamed', { name: schedule.name }) : t('schedule.new')} schedule={schedule}>
      {(fields) => (
        <Form submit={save} onDone={({ id }) => navigate(`/schedules/${id}`, { replace: true })}>
          <NameField defaultValue={schedule?.name ?? (daily && t('daily.name'))} />
          {fields}
          <TimingFields timing={timing} replaces={schedule?.timing} onChange={setTiming} />
        </Form>
      )}
    </JobPage>
  );
}

export function BatchForm(): ReactNode {
  return (
    <JobPage title={t('batch.new')}>
      {(fields) => (
        <Form
          verb={t('launch.start')}
          submit={async (values) => api.startBatch({ target: targetFrom(values), work: workFrom(values) })}
          onDone={({ id }) => navigate(`/batches/${id}`)}
        >
          {fields}
        </Form>
      )}
    </JobPage>
  );
}
