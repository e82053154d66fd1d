import type { ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { Values } from '../ui/values.ts';
import type { Send } from './use-live.ts';

/** A page's alert, confirm or prompt, which its picture does not hold. With `send`, it can be answered. */
export function PageDialog({ type, message, send }: { type: string; message: string; send?: Send }): ReactNode {
  return (
    <form
      className="page-dialog stack tight"
      role="alert"
      onSubmit={(event) => {
        event.preventDefault();
        send?.({ type: 'dialog', accept: true, text: new Values(new FormData(event.currentTarget)).raw('text') });
      }}
    >
      <small>{t('live.dialog')}</small>
      <p className="plain">{message}</p>
      {send && (
        <div className="row">
          {type === 'prompt' && (
            <input name="text" className="grow" aria-label={t('inbox.yourAnswer')} autoComplete="off" />
          )}
          <Button type="submit" tone="primary">
            {t('live.ok')}
          </Button>
          {type !== 'alert' && <Button onClick={() => send({ type: 'dialog', accept: false })}>{t('cancel')}</Button>}
        </div>
      )}
    </form>
  );
}
