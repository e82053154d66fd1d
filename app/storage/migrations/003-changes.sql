CREATE TABLE cards (
  id TEXT PRIMARY KEY,
  taskId TEXT NOT NULL,
  -- Who may use the approval: the task or, for a script, any run of the same script in the same store.
  holder TEXT NOT NULL,
  key TEXT NOT NULL,
  action TEXT NOT NULL,
  note TEXT,
  picture TEXT,
  status TEXT NOT NULL,
  decidedBy TEXT,
  decidedAt TEXT,
  usedBy TEXT,
  usedAt TEXT,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX cards_by_action ON cards (holder, key);

CREATE TABLE site_reads (
  id TEXT PRIMARY KEY,
  endpoint TEXT NOT NULL,
  match TEXT NOT NULL,
  source TEXT NOT NULL,
  acceptedBy TEXT NOT NULL
) STRICT;

CREATE TABLE change_sets (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  title TEXT NOT NULL,
  storeId TEXT NOT NULL,
  storeName TEXT NOT NULL,
  -- The one task that may send its rows.
  taskId TEXT NOT NULL,
  proposedIn TEXT NOT NULL,
  site TEXT NOT NULL,
  account TEXT,
  marketplace TEXT NOT NULL,
  -- How the page named the marketplace.
  shownAs TEXT,
  fingerprint TEXT NOT NULL,
  script TEXT,
  undoes TEXT,
  irreversible TEXT NOT NULL,
  decision TEXT,
  askedBy TEXT NOT NULL,
  decidedById TEXT,
  decidedBy TEXT,
  decidedAt TEXT,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX change_sets_by_task ON change_sets (taskId);
CREATE INDEX change_sets_by_store ON change_sets (storeId, seq);

CREATE TABLE change_rows (
  setId TEXT NOT NULL REFERENCES change_sets (id),
  n INTEGER NOT NULL,
  entity TEXT NOT NULL,
  id TEXT NOT NULL,
  label TEXT NOT NULL,
  field TEXT NOT NULL,
  before TEXT,
  after TEXT NOT NULL,
  reason TEXT NOT NULL,
  page TEXT,
  column TEXT,
  status TEXT NOT NULL,
  seen TEXT,
  -- Its value is in a page, or its file is attached: if the server dies now, it may be sent.
  armed INTEGER NOT NULL DEFAULT 0,
  sentAt INTEGER,
  PRIMARY KEY (setId, n)
) STRICT, WITHOUT ROWID;
CREATE INDEX change_rows_armed ON change_rows (setId) WHERE armed;

-- When a store's browser first gave a file. Fetching an old export again does not make it new.
CREATE TABLE first_downloads (
  storeId TEXT NOT NULL,
  sha256 TEXT NOT NULL,
  address TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (storeId, sha256, address)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger (
  seq INTEGER PRIMARY KEY,
  at TEXT NOT NULL,
  event TEXT NOT NULL,
  storeId TEXT,
  storeName TEXT,
  task TEXT NOT NULL,
  askedBy TEXT NOT NULL,
  approvedBy TEXT,
  site TEXT NOT NULL,
  account TEXT,
  marketplace TEXT,
  summary TEXT NOT NULL,
  changeSet TEXT,
  entity TEXT,
  entityId TEXT,
  field TEXT,
  before TEXT,
  after TEXT,
  evidence TEXT NOT NULL
) STRICT;
CREATE INDEX ledger_by_store ON ledger (storeId, seq);

CREATE TRIGGER ledger_is_never_changed BEFORE UPDATE ON ledger
BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
CREATE TRIGGER ledger_is_never_shortened BEFORE DELETE ON ledger
BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
-- REPLACE deletes without firing the trigger above.
CREATE TRIGGER ledger_is_never_overwritten BEFORE INSERT ON ledger WHEN NEW.seq IN (SELECT seq FROM ledger WHERE seq > 0)
BEGIN SELECT RAISE(ABORT, 'The ledger is append-only.'); END;
