import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Rule, RuleDefinition, RulePreview, RuleTemplate } from '../../contract/rules.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { TargetFields, targetFrom } from '../schedules/target.tsx';
import { Field, Form, NamedOptions, NameField } from '../ui/form.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import type { Values } from '../ui/values.ts';
import { RuleParamFields, ruleParamsFrom } from './params.tsx';
import { Preview } from './preview.tsx';

interface Previewed {
  name: string;
  definition: RuleDefinition;
  preview: RulePreview;
}

export function RuleForm(props: { rule?: Rule }): ReactNode {
  const [rule] = useState(props.rule);
  return (
    <Page
      title={rule ? t('editNamed', { name: rule.name }) : t('rule.new')}
      parent={{ href: '/rules', label: t('nav.rules') }}
    >
      <Body narrow>
        <Loaded query={useApi('listRuleTemplates', {})}>
          {(templates) => <Steps rule={rule} templates={templates} />}
        </Loaded>
      </Body>
    </Page>
  );
}

/** A rule is saved only as it was previewed: any edit takes the preview, and its button, away. */
function Steps({ rule, templates }: { rule?: Rule; templates: RuleTemplate[] }): ReactNode {
  const [chosen, setChosen] = useState<string>(rule?.template ?? templates[0]!.name);
  const [previewed, setPreviewed] = useState<Previewed>();
  const template = templates.find(({ name }) => name === chosen)!;
  const preview = async (values: Values): Promise<Previewed> => {
    const definition = {
      template: template.name,
      params: ruleParamsFrom(template, values),
      target: targetFrom(values),
    };
    const shown = await api.previewNewRule({ ...definition, replaces: rule?.id });
    return { name: values.text('name') || template.title, definition, preview: shown };
  };
  const save = async ({ name, definition }: Previewed): Promise<Rule> => {
    const { params, target } = definition;
    const saved = await (rule
      ? api.editRule({ rule: rule.id, version: rule.version, name, params, target })
      : api.addRule({ name, ...definition }));
    return saved.paused ? saved : api.runRule({ rule: saved.id });
  };
  return (
    <>
      <div
        onChange={() => setPreviewed(undefined)}
        onClick={({ target }) => target instanceof HTMLButtonElement && setPreviewed(undefined)}
      >
        <Form verb={t('preview')} submit={preview} onDone={setPreviewed}>
          <Field label={t('rule.kind')} hint={template.description}>
            <select value={chosen} disabled={!!rule} onChange={(event) => setChosen(event.target.value)}>
              <NamedOptions of={templates.map(({ name, title }) => ({ id: name, name: title }))} />
            </select>
          </Field>
          <NameField required={false} placeholder={template.title} defaultValue={rule?.name} />
          <RuleParamFields template={template} given={rule?.params} />
          <TargetFields target={rule?.target} />
        </Form>
      </div>
      {previewed && (
        <div ref={(element) => element?.scrollIntoView({ block: 'nearest' })}>
          <Section title={t('preview')} hint={t('preview.hint')}>
            <Preview preview={previewed.preview} />
            <Form
              verb={t(rule ? 'save' : 'rule.turnOn')}
              submit={() => save(previewed)}
              onDone={({ id }) => navigate(`/rules/${id}`, { replace: true })}
            >
              {rule?.permission && <Note level="warning">{t('rule.editWithdraws')}</Note>}
            </Form>
          </Section>
        </div>
      )}
    </>
  );
}
