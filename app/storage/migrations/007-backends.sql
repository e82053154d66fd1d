CREATE TABLE browser_accounts (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  address TEXT NOT NULL,
  sealed BLOB NOT NULL,
  UNIQUE (kind, name)
) STRICT;

-- A store with no row here uses plain Chrome.
CREATE TABLE store_backends (
  store_id TEXT PRIMARY KEY REFERENCES stores ON DELETE CASCADE,
  account_id TEXT REFERENCES browser_accounts,
  -- Names the profile or the endpoint, which no second store may have.
  claim TEXT UNIQUE,
  -- JSON: what the API shows.
  shown TEXT NOT NULL,
  sealed BLOB NOT NULL
) STRICT;
