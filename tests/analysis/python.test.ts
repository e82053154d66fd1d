import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import type { z } from 'zod';
import { descriptionOf, sellerOperations } from '../../app/analysis/operations.ts';
import { ReadOptions } from '../../app/contract/tables.ts';
import { assetPath } from '../../app/platform/paths.ts';

const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function definition(name: string, description: string, input: z.ZodObject): string {
  const fields = Object.entries<z.ZodType>(input.shape);
  const isReader = 'headerRow' in input.shape;
  const lines = fields
    .filter(([key]) => key !== 'file' && !(isReader && key in ReadOptions.shape))
    .map(
      ([key, field]) =>
        `${snake(key)}${field.safeParse(undefined).success ? '' : ' (required)'}${descriptionOf(field) ? `: ${descriptionOf(field)}` : ''}`,
    );
  const doc = [...lines, ...(isReader ? ['Also the options of read_table.'] : [])]
    .map((line) => `    ${line}\n`)
    .join('');
  const [parameter, given] =
    'file' in input.shape ? ['file: str | _os.PathLike[str], ', '{"file": file, **options}'] : ['', 'options'];
  return `\n\ndef ${snake(name)}(${parameter}**options: _Any) -> dict[str, _Any]:\n    """${description}\n\n${doc}    """\n    return _call("${name}", ${given})\n`;
}

it('gives Python a function for every declared operation', async () => {
  const path = assetPath('engine/python/seller_files.py');
  const [head] = /^.*# The rest is generated[^\n]*\n/s.exec(readFileSync(path, 'utf8')) ?? [];
  const definitions = Object.entries(sellerOperations).map(([name, { description, input }]) =>
    definition(name, description, input),
  );
  await expect(head + definitions.join('')).toMatchFileSnapshot(path);
});
