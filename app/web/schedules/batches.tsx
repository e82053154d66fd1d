import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Batch } from '../../contract/schedules.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Status, toneOf } from '../tasks/status.tsx';
import { Paged } from '../ui/paged.tsx';
import { Empty } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';

const ORDER = ['done', 'partial', 'failed', 'waiting', 'running', 'queued', 'stopped', 'skipped'] as const;

function present({ counts }: Batch): (typeof ORDER)[number][] {
  return ORDER.filter((status) => counts[status] > 0);
}

export function countsInWords(batch: Batch): string {
  return present(batch)
    .map((status) => `${t(`status.${status}`)} ${batch.counts[status]}`)
    .join(' · ');
}

export function BatchProgress({ batch }: { batch: Batch }): ReactNode {
  return (
    <div className="progress" aria-hidden>
      {present(batch).map((status) => (
        <i key={status} className={toneOf(status)} style={{ flex: batch.counts[status] }} />
      ))}
    </div>
  );
}

export function Batches({ schedule }: { schedule?: string }): ReactNode {
  return (
    <Paged<Batch>
      queryKey={['listBatches', { schedule }]}
      load={(last, limit) => api.listBatches({ schedule, before: last?.id, limit })}
      empty={<Empty icon={Layers} title={t('batches.empty')} hint={t('batches.empty.hint')} />}
    >
      {(batches) => (
        <div className="card list">
          {batches.map((batch) => (
            <Link key={batch.id} href={`/batches/${batch.id}`} className="item task-row">
              <span className="kind">
                <Status status={batch.status} />
              </span>
              <span className="clip grow lead">{batch.name}</span>
              <span className="clip muted where wider">{batch.problem ?? countsInWords(batch)}</span>
              <Time at={batch.createdAt} />
            </Link>
          ))}
        </div>
      )}
    </Paged>
  );
}
