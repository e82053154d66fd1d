import type { Cell } from '../../contract/tables.ts';
import type { Context } from '../context.ts';
import type { Chart } from './chart.ts';
import { escapeMarkdown, writeReport } from './report.ts';

const SHOWN_ROWS = 100;

interface Section {
  name: string;
  headings: string[];
  /** The columns whose cells are exact decimals, as text. */
  amounts: boolean[];
  rows: Cell[][];
}

interface Findings {
  title: string;
  facts: string[];
  warnings: string[];
  charts: Chart[];
  sections: Section[];
}

type CellKey<T> = { [K in keyof T]: T[K] extends Cell ? K : never }[keyof T] & string;

/** A table of the items' fields in this order: `before`, then the `amounts`, then `after`. Empty columns are left out. */
export function section<T>(
  name: string,
  items: T[],
  before: CellKey<T>[],
  amounts: CellKey<T>[] = [],
  after: CellKey<T>[] = [],
): Section {
  const keys = [...before, ...amounts, ...after].filter((key) =>
    items.some((item) => item[key] !== null && item[key] !== ''),
  );
  const heading = (key: string): string =>
    /^(id|sku|acos)$/.test(key)
      ? key.toUpperCase()
      : key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());
  return {
    name,
    headings: keys.map(heading),
    amounts: keys.map((key) => amounts.includes(key)),
    rows: items.map((item) => keys.map((key) => item[key] as Cell)),
  };
}

function markdownOf({ name, headings, amounts, rows }: Section): string {
  const shown = (cell: Cell): string =>
    typeof cell === 'boolean' ? (cell ? 'yes' : 'no') : escapeMarkdown(String(cell ?? ''));
  const alignment = headings.map((_, x) =>
    amounts[x] || rows.some((row) => typeof row[x] === 'number') ? '--:' : '---',
  );
  const lines = [headings, alignment, ...rows.slice(0, SHOWN_ROWS).map((row) => row.map(shown))].map(
    (cells) => `| ${cells.join(' | ')} |`,
  );
  const more =
    rows.length > SHOWN_ROWS
      ? `\n\nThese are the first ${SHOWN_ROWS} of ${rows.length} rows; the xlsx report has them all.`
      : '';
  return `## ${escapeMarkdown(name)}\n\n${lines.join('\n')}${more}`;
}

/** Writes an analysis out in the wanted formats, and returns the paths. */
export async function publish(
  context: Context,
  formats: ('md' | 'xlsx' | 'pdf')[],
  findings: Findings,
): Promise<string[]> {
  const { title, facts, charts } = findings;
  // Whoever a report is forwarded to has no use for the sentences that name an option.
  const warnings = findings.warnings.map((warning) =>
    warning
      .split(/(?<=\.) /)
      .filter((sentence, at) => !at || !/--[a-z]/.test(sentence))
      .join(' '),
  );
  const sections = findings.sections.filter(({ rows }) => rows.length);
  const markdown = [
    `# ${title}`,
    facts.map((fact) => `- ${escapeMarkdown(fact)}`).join('\n'),
    warnings.map((warning) => `> ${escapeMarkdown(warning)}`).join('\n>\n'),
    ...charts.filter(({ values }) => values.length > 1).map((chart) => `\`\`\`chart\n${JSON.stringify(chart)}\n\`\`\``),
    ...sections.map(markdownOf),
  ];
  const sheets = [
    { name: 'Summary', rows: [title, ...facts, ...warnings].map((line) => [line]) },
    ...sections.map(({ name, headings, amounts, rows }) => ({
      name,
      rows: [headings, ...rows.map((row) => row.map((cell, x) => (amounts[x] && cell !== null ? Number(cell) : cell)))],
    })),
  ];
  return (
    await writeReport({ name: title, markdown: `${markdown.filter(Boolean).join('\n\n')}\n`, formats }, context, sheets)
  ).files;
}
