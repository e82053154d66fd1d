import { type Request, Router } from 'express';
import { badge, html, htmlDocument, sendPage, table } from '../html.ts';
import { found, type Market, type Message, Refusal } from '../model.ts';
import { field, visitOf } from '../session.ts';

const LONGEST_REPLY = 4000;

export const messagePages: Router = Router();

function messageOf(market: Market, request: Request): Message {
  const message = market.messages.find(({ id }) => id === request.params.id);
  return found(message, 'message');
}

messagePages.get('/messaging/inbox', (_, response) => {
  const rows = visitOf(response).market.messages.map(({ id, subject, buyer, orderId, day, replies }) => [
    html`<a href="/messaging/inbox/${id}">${subject}</a>`,
    buyer,
    orderId,
    day,
    badge(replies.length ? 'Answered' : 'Needs a reply'),
  ]);
  sendPage(response, 'Messages', table('Messages', ['Subject', 'Buyer', 'Order ID', 'Date', 'Status'], rows));
});

messagePages.get('/messaging/inbox/:id', (request, response) => {
  const { id, subject, buyer, orderId, text, replies } = messageOf(visitOf(response).market, request);
  const content = html`<p class="hint">About order <a href="/orders-v3/order/${orderId}">${orderId}</a></p>
    <article class="card letter"><h2>${buyer} wrote</h2><p>${text}</p></article>
    ${replies.map((reply) => html`<article class="card letter ours"><h2>You replied</h2><p>${reply}</p></article>`)}
    <iframe class="composer" title="Reply editor" src="/messaging/inbox/${id}/reply"></iframe>`;
  sendPage(response, subject, content);
});

messagePages
  .route('/messaging/inbox/:id/reply')
  .get((_, response) => {
    const form = html`<form class="card" method="post" target="_top">
      <div class="editor" contenteditable="plaintext-only" role="textbox" aria-multiline="true" aria-label="Your reply" data-name="text"></div>
      <kat-button label="Send reply"></kat-button></form>`;
    response.send(htmlDocument('Reply', form));
  })
  .post((request, response) => {
    const { state, market } = visitOf(response);
    const message = messageOf(market, request);
    const text = field(request, 'text').replaceAll('\r\n', '\n');
    if (!text || text.length > LONGEST_REPLY) throw new Refusal(`A reply has 1 to ${LONGEST_REPLY} characters.`);
    state.change(market, 'message', message, 'replies', [...message.replies, text]);
    response.redirect(303, `/messaging/inbox/${message.id}`);
  });

messagePages.post('/api/messages/unanswered', (_, response) => {
  response.json({ count: visitOf(response).market.messages.filter(({ replies }) => !replies.length).length });
});
