import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { Decide } from '../inbox/decide.tsx';
import { Loaded } from '../ui/states.tsx';
import { Code, Diff } from '../ui/text.tsx';

/** A version that waits for an admin. `item` is its inbox item. */
export function ProposedRoutine({ name, version, item }: { name: string; version: number; item: string }): ReactNode {
  return (
    <Loaded query={useApi('getRoutine', { name, version })}>
      {({ description, versions, code, diff }) => {
        const { source, savedBy, note, replay } = versions.find((each) => each.version === version)!;
        return (
          <>
            <strong>{description}</strong>
            <small>{[t(`version.${source}`), savedBy, note].filter(Boolean).join(' · ')}</small>
            <p>{t(replay ? 'routine.proposed.replayed' : 'routine.proposed.shipped')}</p>
            {diff ? <Diff text={diff} /> : <Code>{code}</Code>}
            <Decide id={item} verb={t('accept')}>
              {replay && (
                <Link href={`/tasks/${replay}`} className="button quiet">
                  {t('routine.replay')}
                </Link>
              )}
            </Decide>
          </>
        );
      }}
    </Loaded>
  );
}
