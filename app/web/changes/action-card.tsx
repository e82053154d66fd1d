import type { ReactNode } from 'react';
import type { Card } from '../../contract/changes.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { formatInstant } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Decide } from '../inbox/decide.tsx';
import { Screenshot } from '../task/screenshot.tsx';
import { ConfirmButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Note } from '../ui/note.tsx';
import { Loaded } from '../ui/states.tsx';
import { Table } from '../ui/text.tsx';
import { actionInWords } from './words.tsx';

export function ActionCard({ id, item }: { id: string; item: string }): ReactNode {
  return <Loaded query={useApi('getCard', { id })}>{(card) => <Content card={card} item={item} />}</Loaded>;
}

function Content({ card, item }: { card: Card; item: string }): ReactNode {
  const { id, task, action, picture, forNextRun } = card;
  const isAdmin = useIsAdmin();
  return (
    <>
      <strong>{actionInWords(action.summary)}</strong>
      <Facts
        facts={[
          [t('task.store'), card.storeName],
          [t('card.site'), card.domain],
          [t('card.account'), action.account],
          [t('task.marketplace'), action.marketplace],
          [t('card.request'), action.request && <code key="request">{action.request.endpoint}</code>],
          [t('task.files'), action.files.map(({ name }) => name).join(', ')],
        ]}
      />
      <ActionValues action={action} />
      {action.request?.opaque && <Note level="warning">{t('card.opaque')}</Note>}
      {card.note && <Note level="warning">{card.note}</Note>}
      {card.doneBefore && <Note level="warning">{t('card.doneBefore', { at: formatInstant(card.doneBefore) })}</Note>}
      <Decide
        id={item}
        {...(forNextRun && { verb: t('card.approveAndRun'), andThen: () => api.retryTask({ id: task }) })}
      >
        {isAdmin && action.request && (
          <ConfirmButton
            tone="quiet"
            question={t('card.read.question')}
            consequence={t('card.read.consequence', { endpoint: action.request.endpoint })}
            verb={t('card.read.verb')}
            run={() => api.markCardAsRead({ id })}
          >
            {t('card.read')}
          </ConfirmButton>
        )}
      </Decide>
      {/* Last, because it arrives later, and must not move the buttons. */}
      {picture && <Screenshot task={task} picture={{ ...picture, url: action.page }} />}
    </>
  );
}

export function ActionValues({ action: { values } }: Pick<Card, 'action'>): ReactNode {
  if (!values.length) return null;
  return (
    <Table>
      <tbody>
        {values.map(({ name, value }, index) => (
          <tr key={index} className="pair">
            <th scope="row">{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
