import { element, post } from './dom.js';
import './grid.js';
import './widgets.js';

const REFRESH_MS = 400;
const BEACON_MS = 15_000;
const POLL_MS = 2000;

document.addEventListener('submit', (event) => {
  const form = event.target;
  const { confirm: question, twice } = form.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (twice) {
    event.preventDefault();
    delete form.dataset.twice;
    form.after(element('p', { role: 'status' }, twice));
  }
});

for (const editor of document.querySelectorAll('.editor')) {
  const text = () =>
    [...editor.childNodes].map((line) => (line.localName === 'div' ? '\n' : '') + line.textContent).join('');
  editor.closest('form').addEventListener('formdata', ({ formData }) => formData.set(editor.dataset.name, text()));
}

async function refreshPending() {
  const pending = document.querySelectorAll('[data-pending]');
  if (pending.length === 0) return;
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), 'text/html');
  for (const section of pending) {
    const next = fresh.getElementById(section.id);
    if (next && !next.isEqualNode(section)) section.replaceWith(next);
  }
  await refreshPending();
}

const beacon = (event) => navigator.sendBeacon('/metrics/beacon', JSON.stringify({ page: location.pathname, event }));
beacon('load');
setInterval(beacon, BEACON_MS, 'alive');
document.addEventListener('click', () => beacon('click'));

async function showUnanswered(link) {
  link.title = `${(await post('/api/messages/unanswered', { since: 0 })).count} unanswered`;
  setTimeout(showUnanswered, POLL_MS, link);
}
for (const link of document.querySelectorAll('nav a[href="/messaging/inbox"]')) void showUnanswered(link);
void refreshPending();
