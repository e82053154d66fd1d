import type { ComponentProps, ReactNode } from 'react';
import { useParam } from './url.ts';

interface FilterProps {
  /** Its name in the URL's query. */
  param: string;
  label: string;
}

export function InputFilter({ param, label, ...input }: FilterProps & ComponentProps<'input'>): ReactNode {
  const [value = '', setValue] = useParam(param);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={value}
      onChange={(event) => setValue(event.target.value)}
      {...input}
    />
  );
}

export function SelectFilter({
  param,
  label,
  any,
  children,
}: FilterProps & { any: string; children: ReactNode }): ReactNode {
  const [value = '', setValue] = useParam(param);
  return (
    <select aria-label={label} value={value} onChange={(event) => setValue(event.target.value)}>
      <option value="">{any}</option>
      {children}
    </select>
  );
}
