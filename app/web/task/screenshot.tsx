import type { ReactNode } from 'react';
import { urlOf } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import type { BodyOf } from './events.ts';

type Picture = NonNullable<BodyOf<'step_result'>['screenshot']>;

/** The highlight is drawn here, so the site never sees it. */
export function Screenshot({ task, picture: { name, url, highlight } }: { task: string; picture: Picture }): ReactNode {
  const percent = (fraction: number): string => `${fraction * 100}%`;
  return (
    <span className="screenshot">
      <img src={urlOf('screenshot', { id: task, name })} alt={t('step.screenshot', { url })} loading="lazy" />
      {highlight && (
        <i
          style={{
            left: percent(highlight.x),
            top: percent(highlight.y),
            width: percent(highlight.width),
            height: percent(highlight.height),
          }}
        />
      )}
    </span>
  );
}
