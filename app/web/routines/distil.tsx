import { Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Task } from '../../contract/tasks.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { useParam } from '../ui/url.ts';

function nameFrom(goal: string): string {
  const words = goal.toLowerCase().match(/[\p{Ll}\p{Lo}\d]+/gu) ?? [];
  return words.slice(0, 4).join('-').slice(0, 40);
}

export function SaveAsRoutine({ task: { id, kind, status, storeId, goal } }: { task: Task }): ReactNode {
  const [naming, setNaming] = useParam('routine');
  if (status !== 'done' || !storeId || (kind !== 'agent' && kind !== 'script')) return null;
  return (
    <div>
      <Button tone="quiet" icon={Repeat} onClick={() => setNaming('1')}>
        {t('routine.distil')}
      </Button>
      {naming && (
        <FormDialog
          title={t('routine.distil')}
          verb={t('launch.start')}
          submit={(values) => api.distilRoutine({ id, name: values.text('name') })}
          onDone={(task) => navigate(`/tasks/${task.id}`, { replace: true })}
          onClose={() => setNaming()}
        >
          <p>{t('routine.distil.hint')}</p>
          <Field label={t('name')} hint={t('routine.name.hint')}>
            <input name="name" maxLength={60} autoComplete="off" defaultValue={nameFrom(goal)} required />
          </Field>
        </FormDialog>
      )}
    </div>
  );
}
