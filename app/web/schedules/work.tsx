import { type ReactNode, useState } from 'react';
import type { Provider } from '../../contract/providers.ts';
import type { Work } from '../../contract/schedules.ts';
import { autonomyFrom, LowerAutonomy } from '../changes/autonomy.tsx';
import { t } from '../i18n/index.ts';
import { ParamFields, paramsFrom, RoutineOptions } from '../routines/params.tsx';
import { MarketplaceField, RunFields, runChoicesFrom } from '../tasks/run-fields.tsx';
import { Field, type Values } from '../ui/form.tsx';
import { More } from '../ui/more.tsx';

export function WorkFields({ work, providers }: { work: Work; providers: Provider[] }): ReactNode {
  const [routine, setRoutine] = useState(work.routine ?? '');
  const own = work.script ? 'script' : 'goal';
  return (
    <>
      <Field label={t('work')}>
        <select name="routine" value={routine} onChange={(event) => setRoutine(event.target.value)}>
          <option value="">{t(`work.${own}`)}</option>
          <RoutineOptions />
        </select>
      </Field>
      {routine ? (
        <ParamFields key={routine} routine={routine} given={routine === work.routine ? work.params : undefined} />
      ) : (
        <Field label={t(work.script ? 'launch.script' : 'launch.goal')}>
          <textarea name={own} className={work.script && 'mono'} defaultValue={work[own]} required />
        </Field>
      )}
      <More>
        <MarketplaceField initial={work.marketplace} />
        <LowerAutonomy initial={work.autonomy} />
        <RunFields providers={providers} initial={work} />
      </More>
    </>
  );
}

export function workFrom(values: Values): Work {
  const routine = values.text('routine');
  return {
    ...(routine
      ? { routine, params: paramsFrom(values) }
      : { goal: values.text('goal') || undefined, script: values.raw('script') || undefined }),
    ...runChoicesFrom(values),
    marketplace: values.text('marketplace') || undefined,
    autonomy: autonomyFrom(values),
  };
}
