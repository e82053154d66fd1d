CREATE TABLE stores (
  id TEXT PRIMARY KEY,
  slug TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL UNIQUE,
  -- JSON: tags, context, provider, model, limits, thresholds and domain rules.
  fields TEXT NOT NULL,
  paused INTEGER NOT NULL DEFAULT 0,
  last_url TEXT,
  created_at TEXT NOT NULL
) STRICT;

-- A removed store's slug is never given out again: a script that names it must not reach another account.
CREATE TABLE slugs (slug TEXT PRIMARY KEY) STRICT;

CREATE TABLE secrets (
  store_id TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  name TEXT NOT NULL,
  sealed BLOB NOT NULL,
  sites TEXT NOT NULL,
  totp INTEGER NOT NULL,
  updated_at TEXT NOT NULL,
  PRIMARY KEY (store_id, name)
) STRICT;

CREATE TABLE site_statuses (
  store_id TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  site TEXT NOT NULL,
  signed_in INTEGER NOT NULL,
  account TEXT,
  marketplace TEXT,
  checked_at TEXT NOT NULL,
  PRIMARY KEY (store_id, site)
) STRICT;

CREATE TABLE users (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL UNIQUE,
  role TEXT NOT NULL CHECK (role IN ('admin', 'member')),
  password_hash TEXT
) STRICT;

CREATE TABLE user_stores (
  user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
  store_id TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  PRIMARY KEY (user_id, store_id)
) STRICT;

CREATE TABLE credentials (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL CHECK (kind IN ('session', 'token', 'link')),
  hash TEXT NOT NULL UNIQUE,
  user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
  name TEXT NOT NULL,
  created_at TEXT NOT NULL,
  last_used_at TEXT,
  expires_at TEXT,
  -- JSON: for another agent's token, the ids of the only stores that it reaches.
  stores TEXT
) STRICT;
