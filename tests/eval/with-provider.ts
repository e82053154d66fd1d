import { existsSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Providers } from '../../app/providers/providers.ts';
import { replyChunks, post, type Upstream } from '../../app/providers/upstream.ts';
import { openDatabase } from '../../app/storage/database.ts';
import type { Home } from '../../app/storage/home.ts';
import { Vault } from '../../app/storage/vault.ts';
import { DATABASE_FILE } from '../../app/upkeep/data.ts';
import type { Model } from './run.ts';

const MINUTES = 15;

function upstreamIn(home: Home, wanted?: string, wantedModel?: string): Upstream {
  const path = home.path(DATABASE_FILE);
  if (!existsSync(path)) throw new Error(`${home.root} has no provider. Start shopmux, and run: shopmux provider add`);
  const database = openDatabase(path);
  try {
    return new Providers(database, new Vault(home)).resolve(wanted, wantedModel);
  } finally {
    database.close();
  }
}

/** The provider is the only thing that is taken from the user's home. */
export function configuredModel(home: Home, wanted?: string, wantedModel?: string): Model {
  const upstream = upstreamIn(home, wanted, wantedModel);
  const { name, model, price } = upstream;
  return {
    provider: { name, model, key: 'held-by-the-eval', prices: price && { [model]: price } },
    minutes: MINUTES,
    reportsUsage: true,
    async answer(body, request, response) {
      const over = new AbortController();
      response.on('close', () => over.abort());
      const beta = request.headers['anthropic-beta'];
      const headers = beta ? { 'anthropic-beta': String(beta) } : undefined;
      const reply = await post(upstream, { path: request.url ?? '', body, headers, signal: over.signal });
      const kept = [...reply.headers].filter(([header]) => /^(content-type|retry-after|x-should-retry)$/.test(header));
      await pipeline(replyChunks(reply), response.writeHead(reply.status, Object.fromEntries(kept)));
    },
  };
}
