CREATE TABLE providers (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  baseUrl TEXT NOT NULL,
  model TEXT NOT NULL,
  prices TEXT NOT NULL,
  sealedKey BLOB NOT NULL,
  auth TEXT NOT NULL,
  isDefault INTEGER NOT NULL
) STRICT;

-- A task outlives its store, so nothing here refers to the stores table.
CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  storeId TEXT,
  storeSlug TEXT,
  -- Who may see it: those who have this store or, for a coordinator, the user with this id.
  scope TEXT NOT NULL,
  parent TEXT,
  batch TEXT,
  userId TEXT NOT NULL,
  startedBy TEXT NOT NULL,
  status TEXT NOT NULL,
  reason TEXT,
  detail TEXT,
  plan TEXT NOT NULL,
  marketplace TEXT,
  model TEXT,
  skillsVersion TEXT,
  session TEXT,
  lastUrl TEXT,
  steps INTEGER NOT NULL DEFAULT 0,
  modelCalls INTEGER NOT NULL DEFAULT 0,
  unpricedCalls INTEGER NOT NULL DEFAULT 0,
  inputTokens INTEGER NOT NULL DEFAULT 0,
  outputTokens INTEGER NOT NULL DEFAULT 0,
  costUsd REAL NOT NULL DEFAULT 0,
  -- A round lasts from the launch, or from a follow-up to an ended task, until the task ends. Limits apply to it.
  roundSteps INTEGER NOT NULL DEFAULT 0,
  roundMs INTEGER NOT NULL DEFAULT 0,
  roundUsd REAL NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL,
  endedAt TEXT,
  goal TEXT NOT NULL,
  result TEXT,
  data TEXT,
  files TEXT NOT NULL DEFAULT '[]',
  job TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_by_status ON tasks (status, seq);
CREATE INDEX tasks_by_scope ON tasks (scope, seq);
CREATE INDEX tasks_by_scope_and_status ON tasks (scope, status, seq);
CREATE INDEX tasks_by_parent ON tasks (parent, seq) WHERE parent IS NOT NULL;

CREATE INDEX tasks_by_batch ON tasks (batch, status) WHERE batch IS NOT NULL;

CREATE VIRTUAL TABLE task_search USING fts5 (words, facets, content = '', contentless_delete = 1, tokenize = 'trigram');

CREATE TABLE task_events (
  id INTEGER PRIMARY KEY,
  taskId TEXT NOT NULL REFERENCES tasks (id),
  at TEXT NOT NULL,
  type TEXT NOT NULL,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX task_events_by_task ON task_events (taskId, id);

-- What the agent has yet to be told.
CREATE TABLE task_mail (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  taskId TEXT NOT NULL REFERENCES tasks (id),
  fromPerson INTEGER NOT NULL,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX task_mail_by_task ON task_mail (taskId);

-- What a person attached, and what the browser downloaded in the current round. Only these count as evidence.
CREATE TABLE task_sources (
  taskId TEXT NOT NULL REFERENCES tasks (id),
  path TEXT NOT NULL,
  sha256 TEXT NOT NULL,
  attached INTEGER NOT NULL,
  PRIMARY KEY (taskId, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE inbox (
  id TEXT PRIMARY KEY,
  -- An alert, such as a failing mailbox, has a title in place of a task.
  taskId TEXT REFERENCES tasks (id),
  title TEXT,
  kind TEXT NOT NULL,
  -- What an approval is for, so that the same request finds its earlier decision.
  subject TEXT,
  text TEXT NOT NULL,
  options TEXT NOT NULL,
  decision TEXT,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX inbox_by_task ON inbox (taskId);
CREATE INDEX inbox_blocking ON inbox (createdAt) WHERE decision IS NULL AND kind != 'failure';
CREATE INDEX inbox_failures ON inbox (createdAt) WHERE decision IS NULL AND kind = 'failure';

CREATE TABLE usage_days (
  day TEXT NOT NULL,
  scope TEXT NOT NULL,
  done INTEGER NOT NULL,
  partial INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  stopped INTEGER NOT NULL,
  inputTokens INTEGER NOT NULL,
  outputTokens INTEGER NOT NULL,
  costUsd REAL NOT NULL,
  unpricedCalls INTEGER NOT NULL,
  PRIMARY KEY (scope, day)
) STRICT, WITHOUT ROWID;
