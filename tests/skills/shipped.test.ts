import { expect, it } from 'vitest';
import { productRoot } from '../../app/platform/paths.ts';
import { pagesIn } from '../../app/skills/formats.ts';
import { readBundled } from '../../app/skills/trees.ts';
import { bash, browser, call, finish, useTool } from '../support/model.ts';
import { Rig } from '../tasks/rig.ts';

const rig = new Rig();
const files = readBundled(productRoot);
const pages = [...files]
  .filter(([path]) => /^skills\/.*\.md$/.test(path))
  .map(([path, text]) => [path, String(text)] as const);

function blocksIn(text: string): string[] {
  return [...text.matchAll(/^( *)```python\n(.*?)^ *```/gms)].map(([, indent, code = '']) =>
    code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  );
}
const example = (page: string): string => blocksIn(String(files.get(`skills/${page}`)))[0]!;

async function output(python: string): Promise<string> {
  const task = await rig.ended((await rig.python(python)).id);
  expect(task, task.detail ?? '').toMatchObject({ status: 'done' });
  return task.result!;
}

/** Prints each call that the real script environment could not take. A function with **options lists them in its help. */
const CHECK_CALLS = `
import ast, builtins, inspect, re
for page, code in SNIPPETS:
    for node in ast.walk(ast.parse(code)):
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name) or hasattr(builtins, node.func.id):
            continue
        helper = globals().get(node.func.id)
        if not helper:
            print(page, "no", node.func.id)
            continue
        given = {keyword.arg: None for keyword in node.keywords}
        try:
            options = inspect.signature(helper).bind_partial(*node.args, **given).arguments.get("options", {})
        except TypeError as error:
            options = {str(error): None}
        for option in options:
            if not re.search(rf"^\\s*{re.escape(option)}\\b", helper.__doc__ or "", re.M):
                print(page, node.func.id, option)
`;

it('names only helpers that a script has, with arguments that they take', async () => {
  const snippets = pages.flatMap(([path, text]) =>
    [...blocksIn(text), ...[...text.matchAll(/`(\w+\([^`]*\))`/g)].map(([, code]) => code)].map((code) => [path, code]),
  );
  expect(snippets.length).toBeGreaterThan(80);
  const wrong = [['control', 'clack("a"); click(colour="red"); audit_ads("a", acos=1)']];
  const found = await output(`SNIPPETS = ${JSON.stringify([...wrong, ...snippets])}\n${CHECK_CALLS}`);
  expect(found.trim().split('\n')).toEqual([
    'control no clack',
    "control click got an unexpected keyword argument 'colour'",
    'control audit_ads acos',
  ]);
});

it('lets an agent list every skill with its whole description, and names only tools and skills that it has', async () => {
  const { id, requests } = await rig.agent([browser('print(*globals())'), useTool('Skill', {}), finish('Looked.')]);
  await rig.ended(id);
  const skills = pagesIn(files);
  for (const [name, { description }] of skills) {
    if (name !== 'browser-harness') expect(requests[2]?.latest).toContain(`- ${name}: ${description}`);
  }

  const named = (pattern: RegExp) => pages.flatMap(([, text]) => [...text.matchAll(pattern)].map(([, name]) => name!));
  const further = /through `use`: .*/.exec(requests[0]!.system)![0].match(/\w+(?=\()/g)!;
  const tools = [...requests[0]!.tools.map((tool) => tool.replace('mcp__shopmux__', '')), ...further];
  expect(named(/[Cc]all\s+`(\w+)`/g).filter((name) => !tools.includes(name))).toEqual([]);
  const optionsAndColumns = ['campaign_count', 'tax_rate', 'max_rows', 'id_partner'];
  const known = [...tools, ...requests[1]!.latest.split(/\s+/), ...optionsAndColumns];
  expect(named(/`([a-z]+(?:_[a-z]+)+)`/g).filter((name) => !known.includes(name))).toEqual([]);
  const skillsAndHosts = [...skills.keys(), 'noon-payments', 'noon-catalog'];
  expect(
    named(/`((?:amazon|noon|qianniu)-[a-z]{3}[a-z-]*)`/g).filter((name) => !skillsAndHosts.includes(name)),
  ).toEqual([]);
});

it('runs the worked example for an invoice as it is written', async () => {
  const printed = await output(example('amazon-invoices/SKILL.md'));
  expect(printed).toMatch(/\.pdf.*'tax': '4\.44'.*'gross': '27\.79'/s);
});

it('lets an audit of the practice marketplace, done as the Amazon skill says, pass that skill’s checks', async () => {
  const { practice } = rig.server;
  const account = practice.accounts[0]!;
  const count = practice.state.market(account.id, 'US').campaigns.length;
  const audit = `import json
goto_url("${practice.signInUrl(account, '/bulk-operations')}")
set_checked("Include items with zero impressions"); set_checked("Include archived items"); click("Create spreadsheet")
path = download("Download " + wait_for_text("was requested").split()[1])
audit = audit_ads(path, marketplace="US", campaign_count=${count})
assert audit["complete"], audit["warnings"]
period = {"from": audit["period"]["start"], "to": audit["period"]["end"]}
print(json.dumps({"evidence": [path], "period": period, "covered": describe_file(path)["campaignIds"]}))`;
  const { goal, requests } = rig.script(
    useTool('Skill', { skill: 'amazon-ad-audit' }),
    ({ latest }) =>
      bash(`cat '${/Base directory for this skill: (.*)/.exec(latest)?.[1]}/../../knowledge/amazon/ads.md'`),
    browser(audit),
    ({ latest }) => finish('Audited.', JSON.parse(/^\{"evidence.*/m.exec(latest)?.[0] ?? '{}')),
  );
  const findings = Array.from({ length: 5 }, () => ({ met: true, why: 'Seen.' }));
  const reviewer = rig.model.reviewer(goal, call('verdict', { verdict: 'pass', findings }));
  const task = await rig.ended((await rig.client.launchTask({ store: rig.store.id, goal, marketplace: 'US' })).id);
  expect(requests[2]?.latest).toContain('Why campaigns go missing');
  expect(task, requests[3]?.latest).toMatchObject({ status: 'done' });
  expect(reviewer.requests[0]?.heard).toContain(`"listed": ${count}`);
});
