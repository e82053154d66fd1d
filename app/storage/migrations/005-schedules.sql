CREATE TABLE schedules (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  userId TEXT NOT NULL,
  timing TEXT NOT NULL,
  target TEXT NOT NULL,
  -- Sealed by the vault: a goal or a script may hold a secret.
  work BLOB NOT NULL,
  -- The first fire time that has not been dealt with, in milliseconds. Null while paused.
  nextAt INTEGER,
  plan TEXT,
  -- A digest of the goal that the plan was approved for.
  planFor TEXT,
  planTask TEXT,
  createdAt TEXT NOT NULL
) STRICT;

CREATE TABLE batches (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  schedule TEXT REFERENCES schedules ON DELETE SET NULL,
  dueAt TEXT,
  userId TEXT NOT NULL,
  startedBy TEXT NOT NULL,
  assignment BLOB NOT NULL,
  problem TEXT,
  createdAt TEXT NOT NULL,
  endedAt TEXT
) STRICT;
CREATE INDEX batches_by_schedule ON batches (schedule, seq);
CREATE INDEX batches_unended ON batches (schedule) WHERE endedAt IS NULL;

CREATE TABLE batch_runs (
  batch TEXT NOT NULL REFERENCES batches (id),
  storeId TEXT NOT NULL,
  store TEXT NOT NULL,
  -- Whose rights launch it.
  userId TEXT NOT NULL,
  attempt INTEGER NOT NULL DEFAULT 1,
  task TEXT UNIQUE,
  -- These two count only while there is no task. `queued` is yet to be launched.
  status TEXT,
  detail TEXT,
  PRIMARY KEY (batch, storeId)
) STRICT;
CREATE INDEX batch_runs_to_launch ON batch_runs (status) WHERE status = 'queued';

CREATE TABLE schedule_state (
  schedule TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
  storeId TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  savedAt TEXT NOT NULL,
  PRIMARY KEY (schedule, storeId, key)
) STRICT;

-- What a run has saved. It joins the state when the run's task is done.
CREATE TABLE schedule_drafts (
  schedule TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
  storeId TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  task TEXT NOT NULL,
  PRIMARY KEY (schedule, storeId, key)
) STRICT;
