import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { WebSocketServer } from 'ws';
import { listenOnLoopback } from '../../app/platform/endpoint.ts';
import { type Findings, markOf } from './findings.ts';

const STAY_OPEN = `localStorage.mark ??= MARK;
  new WebSocket('ws://' + location.host + '/tab' + location.search + '&kept=' + localStorage.mark);`;
const HANG = `for (;;) try { const ask = new XMLHttpRequest(); ask.open('GET', '/never' + location.search, false); ask.send(); } catch {}`;

/** The ground truth. Every store uses this one origin, so a cookie or storage that crossed over would arrive here. */
export class Shop {
  url = '';
  /** By job. A person approves one write for a job, or none. */
  readonly approved = new Set<number>();
  readonly written = new Set<number>();
  readonly visited = new Set<number>();
  readonly hung = new Set<number>();
  private readonly tabs = new Map<object, string>();
  private readonly server = createServer((request, response) => this.answer(request, response));

  private constructor(private readonly findings: Findings) {
    new WebSocketServer({ server: this.server }).on('connection', (socket, request) => {
      this.tabs.set(socket, `a tab of job ${this.visitor(request).job}`);
      socket.on('error', () => {}).on('close', () => this.tabs.delete(socket));
    });
  }

  static async start(findings: Findings): Promise<Shop> {
    const shop = new Shop(findings);
    shop.url = `http://127.0.0.1:${(await listenOnLoopback(shop.server)).port}`;
    return shop;
  }

  address(path: string, store: number, job: number): string {
    return `${this.url}${path}?store=${store}&job=${job}&of=${markOf(store)}`;
  }

  /** Each page holds a socket for as long as it is open. */
  openTabs(): string[] {
    return [...this.tabs.values()];
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private visitor({ url = '', headers }: IncomingMessage): { path: string; store: number; job: number } {
    const { pathname: path, searchParams } = new URL(url, this.url);
    const [store, job] = [Number(searchParams.get('store') ?? Number.NaN), Number(searchParams.get('job'))];
    if (store >= 0) this.findings.checkMarks(store, `a request of job ${job}`, `${url} ${headers.cookie}`);
    return { path, store, job };
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const { path, store, job } = this.visitor(request);
    const mark = markOf(store);
    if (path === '/never') return void this.hung.add(job);
    if (request.method === 'POST') {
      if (!this.approved.has(job)) this.findings.add('writes unapproved', `job ${job}`);
      else if (this.written.has(job)) this.findings.add('writes doubled', `job ${job}`);
      this.written.add(job);
      response.writeHead(303, { location: this.address('/', store, job) }).end();
    } else if (path === '/report') {
      response.writeHead(200, { 'content-disposition': 'attachment; filename="report.csv"' }).end(`owner\n${mark}\n`);
    } else if (store >= 0) {
      this.visited.add(job);
      // The marketplace's cookies come here too, since it has the same host.
      if (!request.headers.cookie?.includes('session=mark'))
        response.setHeader('set-cookie', `session=${mark}; Max-Age=86400`);
      response.setHeader('content-type', 'text/html').end(`<!doctype html><title>${mark}</title>
        <form method="post" action="${this.address('/save', store, job)}">
        <button style="position: fixed; left: 0; top: 0; width: 200px; height: 50px">Save</button>
        <input type="hidden" name="order" value="order ${job}"></form>
        <p style="margin-top: 80px">Orders of ${mark} <a href="${this.address('/report', store, job)}">Download report</a>
        <script>${STAY_OPEN.replace('MARK', `'${mark}'`)} function hang() { ${HANG} }</script>`);
    } else {
      response.writeHead(404).end();
    }
  }
}
