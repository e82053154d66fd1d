CREATE TABLE connectors (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  description TEXT NOT NULL,
  origin TEXT NOT NULL,
  -- The whole address and the headers: either may hold a key.
  sealed BLOB NOT NULL,
  reads TEXT NOT NULL
) STRICT;

CREATE TABLE connector_stores (
  storeId TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  connector TEXT NOT NULL REFERENCES connectors ON DELETE CASCADE,
  PRIMARY KEY (storeId, connector)
) STRICT, WITHOUT ROWID;
