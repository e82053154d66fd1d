import type { ReactNode } from 'react';
import { type Cell, ReadOptions, type TablePreview } from '../../contract/tables.ts';
import { useApi } from '../api/cache.ts';
import { hasCode } from '../api/client.ts';
import { READ_OPTIONS, ReadChoices, type ReadOption } from '../history/file-fields.tsx';
import { formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Options } from '../ui/form.tsx';
import { Note } from '../ui/note.tsx';
import { Loaded } from '../ui/states.tsx';
import { Table } from '../ui/text.tsx';
import { useParam } from '../ui/url.ts';

export function SheetPreview({ id, path }: { id: string; path: string }): ReactNode {
  const chosen = { decimal: useParam('decimal')[0], dates: useParam('dates')[0], encoding: useParam('encoding')[0] };
  const [sheet, setSheet] = useParam('sheet');
  const query = useApi('previewTable', { id, path, sheet, ...ReadOptions.safeParse(chosen).data });
  const table = query.data;
  const inDoubt = hasCode(query.error, 'invalid') || Object.values(chosen).some(Boolean);
  return (
    <div className="sheet stack tight">
      <div className="row">
        {table && table.sheets.length > 1 && (
          <select aria-label={t('files.sheet')} value={table.sheet} onChange={(event) => setSheet(event.target.value)}>
            <Options of={table.sheets} name={String} />
          </select>
        )}
        {inDoubt && READ_OPTIONS.map((name) => <ReadSelect key={name} name={name} />)}
        {table && (
          <small>
            {t('files.rows', { shown: formatNumber(table.rows.length), total: formatNumber(table.rowCount) })}
          </small>
        )}
      </div>
      {table?.warnings.map((warning) => (
        <Note key={warning} level="warning">
          {warning}
        </Note>
      ))}
      <Loaded query={query}>{(data) => <Grid {...data} />}</Loaded>
    </div>
  );
}

function ReadSelect({ name }: { name: ReadOption }): ReactNode {
  const [value = '', setValue] = useParam(name);
  return (
    <select aria-label={t(`files.${name}`)} value={value} onChange={(event) => setValue(event.target.value)}>
      <option value="">{t(`files.${name}`)}</option>
      <ReadChoices of={name} />
    </select>
  );
}

/** A column's numbers share their count of decimals, so that they line up. */
function styleOf(cells: (Cell | undefined)[]): { className?: string; textOf: (cell?: Cell) => string } {
  const numbers = cells.filter((cell) => typeof cell === 'number');
  const decimals = Math.min(6, Math.max(0, ...numbers.map((number) => String(number).split('.')[1]?.length ?? 0)));
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return {
    className: numbers.length ? 'number' : undefined,
    textOf: (cell) => (typeof cell === 'number' ? formatNumber(cell, digits) : String(cell ?? '')),
  };
}

function Grid({ columns, rows }: TablePreview): ReactNode {
  const styled = columns.map((name) => ({ name, ...styleOf(rows.map((row) => row[name])) }));
  return (
    <Table>
      <thead>
        <tr>
          {styled.map(({ name, className }) => (
            <th key={name} className={className}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {styled.map(({ name, className, textOf }) => (
              <td key={name} className={className}>
                {textOf(row[name])}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
