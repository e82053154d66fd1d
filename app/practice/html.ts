import type { Response } from 'express';
import { COUNTRIES, type Market } from './model.ts';
import { visitOf } from './session.ts';

export class Markup {
  constructor(readonly text: string) {}
}
type Part = Markup | string | number | false | undefined | Part[];

function render(part: Part): string {
  if (Array.isArray(part)) return part.map(render).join('');
  if (part instanceof Markup) return part.text;
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Whatever is put in stays text, unless it is itself markup. */
export function html(pieces: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(pieces.map((piece, place) => piece + render(parts[place])).join(''));
}

export function table(label: string, columns: string[], rows: Part[][], empty = 'Nothing here yet.'): Markup {
  return html`<div class="sheet"><table aria-label="${label}">
    <thead><tr>${columns.map((column) => html`<th>${column}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>${rows.length === 0 && html`<p class="empty">${empty}</p>`}</div>`;
}

export function tiles(figures: [label: string, value: Part][]): Markup {
  return html`<dl class="tiles">${figures.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function badge(status: string): Markup {
  return html`<span class="badge" data-status="${status}">${status}</span>`;
}

export function htmlDocument(title: string, body: Markup): string {
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1"><title>${title} · Practice Marketplace</title>
    <link rel="icon" href="data:,"><link rel="stylesheet" href="/static/style.css">
    <script type="module" src="/static/site.js"></script></head><body>${body}</body></html>`.text;
}

const MENU = [
  ['/home', 'Home'],
  ['/orders-v3', 'Orders'],
  ['/myinventory/inventory', 'Inventory'],
  ['/product-search/bulk', 'Upload'],
  ['/reportcentral', 'Reports'],
  ['/campaign-manager', 'Campaigns'],
  ['/bulk-operations', 'Bulk operations'],
  ['/messaging/inbox', 'Messages'],
  ['/performance/dashboard', 'Account health'],
] as const;

function header({ account, country }: Market, path: string): Markup {
  return html`<header>
    <div class="bar"><strong>Practice Marketplace</strong>
      <a href="/account-switcher/default/merchantMarketplace" title="Switch marketplace"><span id="practice-account">${account.name}</span> | <span id="practice-marketplace">${COUNTRIES[country].name}</span></a>
      <form method="post" action="/ap/signout"><button class="plain">Sign out</button></form></div>
    <nav aria-label="Main">${MENU.map(([href, label]) => html`<a href="${href}" aria-current="${String(path.startsWith(href))}">${label}</a>`)}</nav>
  </header>`;
}

export function sendPage(response: Response, title: string, content: Markup): void {
  const top = header(visitOf(response).market, response.req.path);
  response.send(htmlDocument(title, html`${top}<main><h1>${title}</h1>${content}</main>`));
}
