import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { messageOf } from '../../contract/errors.ts';
import type { Store } from '../../contract/stores.ts';
import type { Task } from '../../contract/tasks.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { autonomyFrom, LowerAutonomy } from '../changes/autonomy.tsx';
import { t } from '../i18n/index.ts';
import { NoStores } from '../stores/add-store.tsx';
import { StoreChecklist, StoreOptions } from '../stores/store-picker.tsx';
import { Checkbox, Field } from '../ui/form.tsx';
import { More } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { Composer } from './composer.tsx';
import { MarketplaceField, RunFields, runChoicesFrom } from './run-fields.tsx';

const SEVERAL = 'several';

export function NewTaskPage(): ReactNode {
  return (
    <Page title={t('task.new')} parent={{ href: '/tasks', label: t('nav.tasks') }}>
      <Body narrow>
        <NoProvider />
        <Loaded query={useApi('listStores', {})}>
          {(stores) => (stores.length ? <Launcher stores={stores} /> : <NoStores />)}
        </Loaded>
      </Body>
    </Page>
  );
}

function NoProvider(): ReactNode {
  const add = useIsAdmin() && (
    <Link href="/settings/providers?add=1" className="button">
      {t('provider.add')}
    </Link>
  );
  return (
    useApi('listProviders', {}).data?.length === 0 && (
      <Note level="warning" actions={add}>
        {t('launch.noProvider')}
      </Note>
    )
  );
}

function schemaFrom(text: string): Record<string, unknown> | undefined {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch (error) {
    throw new Error(t('launch.badSchema', { cause: messageOf(error) }));
  }
}

function launch({ text, uploads }: { text: string; uploads: string[] }, values: Values): Promise<Task> {
  const store = values.text('store');
  return api.launchTask({
    ...(store === SEVERAL ? { stores: values.all('stores') } : { store }),
    ...runChoicesFrom(values),
    goal: text,
    autonomy: autonomyFrom(values),
    uploads,
    plan: values.flag('plan'),
    marketplace: values.text('marketplace') || undefined,
    script: values.text('script') ? values.raw('script') : undefined,
    resultSchema: schemaFrom(values.text('schema')),
  });
}

function Launcher({ stores }: { stores: Store[] }): ReactNode {
  const [chosen = stores.length === 1 ? stores[0]?.id : undefined, choose] = useParam('store');
  const store = stores.find(({ id }) => id === chosen);
  return (
    <div className="launcher">
      <Composer
        draft="new-task"
        label={t('launch.goal')}
        placeholder={t('launch.goal.hint')}
        verb={t('launch.start')}
        send={launch}
        onDone={(task) => navigate(`/tasks/${task.id}`)}
        tools={<Checkbox name="plan" label={t('launch.plan')} title={t('launch.plan.hint')} />}
        below={<MoreOptions />}
        above={
          <>
            <Field label={t('task.store')} hint={chosen === SEVERAL ? t('launch.several.hint') : undefined}>
              <select name="store" required value={chosen ?? ''} onChange={(event) => choose(event.target.value)}>
                <option value="">{t('launch.chooseStore')}</option>
                <StoreOptions />
                <option value={SEVERAL}>{t('task.severalStores')}…</option>
              </select>
            </Field>
            {chosen === SEVERAL && <StoreChecklist />}
            {store?.paused && <Note level="warning">{t('store.paused.hint')}</Note>}
          </>
        }
      />
    </div>
  );
}

function MoreOptions(): ReactNode {
  return (
    <More>
      <MarketplaceField />
      <LowerAutonomy />
      <RunFields providers={useApi('listProviders', {}).data ?? []} />
      <Field label={t('launch.schema')} hint={t('launch.schema.hint')}>
        <textarea name="schema" className="mono" spellCheck={false} />
      </Field>
      <Field label={t('launch.script')} hint={t('launch.script.hint')}>
        <textarea name="script" className="mono" spellCheck={false} />
      </Field>
    </More>
  );
}
