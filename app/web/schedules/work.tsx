import { type ReactNode, useState } from 'react';
import type { Provider } from '../../contract/providers.ts';
import type { RoutineSummary } from '../../contract/routines.ts';
import type { Work } from '../../contract/schedules.ts';
import { autonomyFrom, LowerAutonomy } from '../changes/autonomy.tsx';
import { t } from '../i18n/index.ts';
import { ParamFields, paramsFrom } from '../routines/params.tsx';
import { MarketplaceField, RunFields, runChoicesFrom } from '../tasks/run-fields.tsx';
import { Field, Options } from '../ui/form.tsx';
import { More } from '../ui/more.tsx';
import type { Values } from '../ui/values.ts';

export function WorkFields({
  work,
  providers,
  routines,
}: {
  work: Work;
  providers: Provider[];
  routines: RoutineSummary[];
}): ReactNode {
  const [chosen, choose] = useState(work.routine ?? '');
  const routine = routines.find(({ name }) => name === chosen);
  const usable = routines.filter((each) => each.current !== null || each === routine).map(({ name }) => name);
  const own = work.script ? 'script' : 'goal';
  return (
    <>
      <Field label={t('work')}>
        <select name="routine" value={chosen} onChange={(event) => choose(event.target.value)}>
          <option value="">{t(`work.${own}`)}</option>
          <Options of={usable} name={(name) => `${t('task.kind.routine')}: ${name}`} />
        </select>
      </Field>
      {routine ? (
        <ParamFields key={chosen} routine={routine} given={chosen === work.routine ? work.params : undefined} />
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
