import type { Response } from 'express';
import { html, type Markup } from '../html.ts';
import { field } from '../session.ts';

export interface Column {
  key: string;
  label: string;
  width: number;
  kind?: 'number' | 'link' | 'switch' | 'saved by button' | 'saved by Enter';
}

export interface GridSettings {
  label: string;
  /** Rows come from `<source>/query`, and changes go to `<source>/update`. */
  source: string;
  columns: Column[];
  pageSize?: number;
  /** The search text stays in the browser's profile, and a chip hides what is not enabled. */
  sticky?: boolean;
}

export interface Row {
  id: string;
  /** Goes into the labels of the row's controls. */
  name: string;
  searched: string;
  state?: string;
}

/** Drawn by static/grid.js, which keeps only the visible rows and columns in the page. */
export function grid(settings: GridSettings): Markup {
  return html`<practice-grid data-settings="${JSON.stringify(settings)}"></practice-grid>`;
}

export function sendRows(response: Response, rows: Row[]): void {
  const search = field(response.req, 'search').toLowerCase();
  const state = field(response.req, 'state');
  response.json(rows.filter((row) => row.searched.toLowerCase().includes(search) && (!state || row.state === state)));
}
