import { MousePointer2 } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import { Link, useRoute } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { InboxKind } from '../../contract/events.ts';
import type { InboxItem } from '../../contract/inbox.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { useDraft } from '../ui/draft.ts';
import { submitOnShortcut, useSubmission } from '../ui/form.tsx';
import { ErrorNote } from '../ui/note.tsx';
import { Decide } from './decide.tsx';

interface Props {
  item: InboxItem;
}

interface AnswerProps extends Props {
  label: string;
  verb: string;
  /** The other ways to reply, given what has been typed, which they send along. */
  children: (typed: string | undefined) => ReactNode;
}

function Answer({ item, label, verb, children }: AnswerProps): ReactNode {
  const [text = '', setText] = useDraft(item.id);
  const { action, onSubmit } = useSubmission({ submit: () => api.answer({ id: item.id, text }).then(() => setText()) });
  return (
    <>
      {children(text.trim() || undefined)}
      <form className="stack tight" onSubmit={onSubmit}>
        <div className="row nowrap">
          <textarea
            className="grow short"
            rows={1}
            aria-label={label}
            placeholder={label}
            value={text}
            onChange={(event) => setText(event.target.value)}
            onKeyDown={submitOnShortcut}
          />
          <Button type="submit" title={t('compose.shortcut')} busy={action.isPending} disabled={!text.trim()}>
            {verb}
          </Button>
        </div>
        {action.error && <ErrorNote error={action.error} />}
      </form>
    </>
  );
}

function Question({ item }: Props): ReactNode {
  return (
    <Answer item={item} label={t('inbox.yourAnswer')} verb={t('inbox.answer')}>
      {(typed) =>
        item.options.length > 0 && (
          <div className="row options">
            {item.options.map((option) => (
              <ActionButton
                key={option}
                run={() => api.answer({ id: item.id, text: typed ? `${option}\n\n${typed}` : option })}
              >
                {option}
              </ActionButton>
            ))}
          </div>
        )
      }
    </Answer>
  );
}

function Plan({ item }: Props): ReactNode {
  return (
    <Answer item={item} label={t('inbox.comments')} verb={t('inbox.sendBack')}>
      {(typed) => <Decide id={item.id} comment={typed} verb={typed && t('inbox.approveWithComment')} />}
    </Answer>
  );
}

function SignIn({ item: { id, task } }: Props): ReactNode {
  const [watching] = useRoute(`/tasks/${task}/live`);
  // Leaving the live view gives control back, without which the agent would stay held.
  const leave = watching ? () => navigate(`/tasks/${task}`) : undefined;
  return (
    <div className="row">
      {!watching && (
        <Link href={`/tasks/${task}/live?take=1`} className="button primary">
          <MousePointer2 /> {t('inbox.takeOver')}
        </Link>
      )}
      <ActionButton tone={watching ? 'primary' : undefined} run={() => api.approve({ id })} onDone={leave}>
        {t('inbox.signedIn')}
      </ActionButton>
      <ActionButton tone="quiet" run={() => api.deny({ id })} onDone={leave}>
        {t('inbox.cannotSignIn')}
      </ActionButton>
    </div>
  );
}

function Failure({ item: { id } }: Props): ReactNode {
  return (
    <div className="row">
      <ActionButton run={() => api.approve({ id })}>{t('dismiss')}</ActionButton>
    </div>
  );
}

const responses: Record<InboxKind, ComponentType<Props>> = {
  question: Question,
  plan: Plan,
  approval: ({ item }) => <Decide id={item.id} />,
  sign_in: SignIn,
  failure: Failure,
  alert: Failure,
};

export function ItemControls({ item }: Props): ReactNode {
  const Controls = responses[item.kind];
  return <Controls item={item} />;
}
