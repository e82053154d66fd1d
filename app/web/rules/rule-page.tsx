import { Eye, Pause, Pencil, Play, Radar } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Rule, RulePreview, RuleResult, RuleTemplate } from '../../contract/rules.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { TargetInWords } from '../schedules/target.tsx';
import { ActionButton } from '../ui/button.tsx';
import { RemoveButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { paramInWords } from './params.tsx';
import { PermissionSection } from './permission.tsx';
import { Preview } from './preview.tsx';
import { RuleForm } from './rule-form.tsx';
import { RuleState, StateLabel } from './rules-page.tsx';

export function RulePage({ id, editing }: { id: string; editing: boolean }): ReactNode {
  const templates = useApi('listRuleTemplates', {});
  return (
    <Loaded query={useApi('getRule', { rule: id })}>
      {(rule) =>
        editing ? (
          <RuleForm rule={rule} />
        ) : (
          <Loaded query={templates}>
            {(all) => <Content rule={rule} template={all.find(({ name }) => name === rule.template)!} />}
          </Loaded>
        )
      }
    </Loaded>
  );
}

function Result({ storeName, marketplace, at, status, problem, alerts, permitted, waiting }: RuleResult): ReactNode {
  const sets = (['permitted', 'waiting'] as const).flatMap((kind) => {
    const set = { permitted, waiting }[kind];
    return set ? { ...set, kind } : [];
  });
  return (
    <div className="item wrap">
      <span className="grow">
        <strong>{storeName}</strong> {marketplace && <span className="tag">{marketplace}</span>}
        {problem && <small className="warning">{problem}</small>}
        {alerts.map((summary) => (
          <small key={summary}>{summary}</small>
        ))}
        {sets.map(({ id, rowCount, kind }) => (
          <small key={id}>
            <Link href={`/changes/sets/${id}`} className="status accent">
              {t(`rule.${kind}`, { count: formatNumber(rowCount) })}
            </Link>
          </small>
        ))}
        {!problem && !alerts.length && !sets.length && <small>{t('rule.nothing')}</small>}
      </span>
      <small>
        <Time at={at} />
      </small>
      <StateLabel state={status} />
    </div>
  );
}

function Content({ rule: shown, template }: { rule: Rule; template: RuleTemplate }): ReactNode {
  const { id: rule, name, params, target, paused, owner, mayEdit, results } = shown;
  const [preview, setPreview] = useState<RulePreview>();
  const isAdmin = useIsAdmin();
  const run = mayEdit && !paused && (
    <ActionButton tone="primary" icon={Play} run={() => api.runRule({ rule })} onDone={() => setPreview(undefined)}>
      {t('schedule.runNow')}
    </ActionButton>
  );
  const actions = mayEdit && (
    <>
      <ActionButton icon={paused ? Play : Pause} run={() => api.editRule({ rule, paused: !paused })}>
        {t(paused ? 'store.resume' : 'store.pause')}
      </ActionButton>
      <Link href={`/rules/${rule}/edit`} className="button">
        <Pencil /> {t('edit')}
      </Link>
      <RemoveButton
        name={name}
        consequence={t('rule.remove.consequence')}
        run={() => api.removeRule({ rule })}
        onDone={() => navigate('/rules', { replace: true })}
      />
    </>
  );
  const goOn = isAdmin && (
    <ActionButton run={() => api.editRule({ rule, paused: false })}>{t('store.resume')}</ActionButton>
  );
  const showPreview = (
    <ActionButton icon={Eye} run={() => api.previewRule({ rule })} onDone={setPreview}>
      {t('preview')}
    </ActionButton>
  );
  return (
    <Page
      title={name}
      parent={{ href: '/rules', label: t('nav.rules') }}
      badge={<RuleState rule={shown} />}
      actions={run}
    >
      <Body>
        {results.some(({ status }) => status === 'stopped') && (
          <Note level="error" actions={goOn}>
            {t('rule.stopped')}
          </Note>
        )}
        <Section title={template.title} hint={template.description} actions={actions}>
          <Facts
            wide
            facts={[
              [t('nav.stores'), <TargetInWords key="target" target={target} />],
              ...template.params.map((param): [string, string] => [
                param.label,
                paramInWords(param, params[param.name]),
              ]),
              [t('schedule.owner'), owner],
            ]}
          />
        </Section>
        {template.permittable.length > 0 && <PermissionSection rule={shown} fields={template.permittable} />}
        <Section title={t(preview ? 'preview' : 'rule.lastRun')} actions={showPreview}>
          {preview ? (
            <Preview preview={preview} />
          ) : (
            <div className="card list">
              {results.map((result) => (
                <Result key={`${result.storeId} ${result.marketplace}`} {...result} />
              ))}
              {!results.length && (
                <Empty icon={Radar} title={t('rule.notRun')} hint={paused ? undefined : t('rule.notRun.hint')} />
              )}
            </div>
          )}
        </Section>
      </Body>
    </Page>
  );
}
