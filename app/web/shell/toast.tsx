import { X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { t } from '../i18n/index.ts';
import { setFailure, useFailure } from '../ui/action.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/note.tsx';

export function Toast(): ReactNode {
  const failure = useFailure();
  const dismiss = (): void => setFailure(undefined);
  useEffect(() => dismiss, []);
  if (!failure) return null;
  return (
    <div className="toast">
      <ErrorNote error={failure}>
        <Button tone="quiet" icon={X} label={t('close')} onClick={dismiss} />
      </ErrorNote>
    </div>
  );
}
