CREATE TABLE mailboxes (
  id TEXT PRIMARY KEY,
  address TEXT NOT NULL UNIQUE,
  user TEXT NOT NULL,
  imap TEXT NOT NULL,
  folder TEXT NOT NULL,
  smtp TEXT,
  codes TEXT NOT NULL,
  sealedPassword BLOB NOT NULL,
  -- Mail that the server got before this is left out.
  since TEXT NOT NULL,
  uidValidity TEXT,
  lastUid INTEGER NOT NULL DEFAULT 0,
  checkedAt TEXT,
  failures INTEGER NOT NULL DEFAULT 0,
  problem TEXT
) STRICT;

CREATE TABLE mail_links (
  mailbox TEXT NOT NULL REFERENCES mailboxes ON DELETE CASCADE,
  store TEXT NOT NULL REFERENCES stores ON DELETE CASCADE,
  address TEXT,
  PRIMARY KEY (store, mailbox)
) STRICT;

-- One row a mail, without its body. Ids rise in the order of arrival, and are never given out again.
CREATE TABLE mails (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  mailbox TEXT NOT NULL REFERENCES mailboxes ON DELETE CASCADE,
  -- Null once the server has renumbered the folder, until the fingerprint finds the mail again.
  uid INTEGER,
  fingerprint TEXT NOT NULL,
  sender TEXT NOT NULL,
  recipients TEXT NOT NULL,
  subject TEXT NOT NULL,
  receivedAt TEXT NOT NULL,
  seenAt TEXT NOT NULL
) STRICT;
CREATE INDEX mails_by_mailbox ON mails (mailbox, id);
CREATE INDEX mails_to_find ON mails (mailbox, fingerprint) WHERE uid IS NULL;

-- How far a task has been given its new mail.
CREATE TABLE mail_given (taskId TEXT PRIMARY KEY, upTo INTEGER NOT NULL) STRICT;

CREATE TABLE mail_waits (
  taskId TEXT PRIMARY KEY,
  storeId TEXT NOT NULL,
  query TEXT NOT NULL,
  until INTEGER NOT NULL
) STRICT;

-- Written before a mail leaves, and removed only if the server refused it. The sender is a task or, for a reply, a store.
CREATE TABLE mail_sent (
  sender TEXT NOT NULL,
  key TEXT NOT NULL,
  confirmed INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (sender, key)
) STRICT;

CREATE TABLE chats (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  service TEXT NOT NULL,
  topics TEXT NOT NULL,
  language TEXT NOT NULL,
  consoleUrl TEXT,
  host TEXT NOT NULL,
  signed INTEGER NOT NULL,
  sealedHook BLOB NOT NULL,
  -- Nothing is sent before this, in epoch milliseconds.
  nextAt INTEGER NOT NULL DEFAULT 0,
  deliveredAt TEXT,
  failures INTEGER NOT NULL DEFAULT 0,
  problem TEXT
) STRICT;

CREATE TABLE chat_queue (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
  queuedAt INTEGER NOT NULL,
  notice TEXT NOT NULL
) STRICT;
CREATE INDEX chat_queue_by_chat ON chat_queue (chat, queuedAt);
