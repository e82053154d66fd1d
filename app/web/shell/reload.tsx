import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';

/** Its name holds a hash of its content. */
const SCRIPT = document.querySelector('script[src]')?.getAttribute('src') ?? '';

/** Whether the server now has another console than this tab runs, as after an upgrade. Each reconnection asks again. */
export function useIsOutdated(): boolean {
  const queryFn = async (): Promise<boolean> => {
    const response = await fetch('/', { cache: 'no-cache' });
    return response.ok && !(await response.text()).includes(SCRIPT);
  };
  return useQuery({ queryKey: ['console', {}], queryFn }).data ?? false;
}

export function ReloadButton(): ReactNode {
  return <Button onClick={() => location.reload()}>{t('reload')}</Button>;
}
