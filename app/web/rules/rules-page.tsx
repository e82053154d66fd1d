import { Plus, Radar } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Rule } from '../../contract/rules.ts';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { TargetInWords } from '../schedules/target.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';

export function RulesPage(): ReactNode {
  const add = (
    <Link href="/rules/new" className="button primary">
      <Plus /> {t('rule.new')}
    </Link>
  );
  return (
    <Page title={t('nav.rules')} actions={add}>
      <Body>
        <Rows query={useApi('listRules', {})} icon={Radar} empty={t('rules.empty')} hint={t('rules.empty.hint')}>
          {(rule) => (
            <Link key={rule.id} href={`/rules/${rule.id}`} className="item wrap">
              <span className="grow">
                <strong>{rule.name}</strong> {rule.permission && <span className="tag">{t('permission')}</span>}
                <small className="clip">
                  {rule.title !== rule.name && `${rule.title} · `}
                  <TargetInWords target={rule.target} />
                </small>
              </span>
              <RuleState rule={rule} />
            </Link>
          )}
        </Rows>
      </Body>
    </Page>
  );
}

const TONES = { paused: '', stopped: 'error', unchecked: 'warning', checked: 'ok', on: 'ok' };

export function StateLabel({ state }: { state: keyof typeof TONES }): ReactNode {
  return (
    <span className={`status ${TONES[state]}`}>
      <i className="dot" /> {t(`rule.state.${state}`)}
    </span>
  );
}

export function RuleState({ rule: { paused, results } }: { rule: Rule }): ReactNode {
  const trouble = (['stopped', 'unchecked'] as const).find((status) => results.some((each) => each.status === status));
  return <StateLabel state={paused ? 'paused' : (trouble ?? 'on')} />;
}
