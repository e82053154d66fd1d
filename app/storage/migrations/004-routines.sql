-- A routine is its versions. The newest accepted one is what runs. A version's code never changes.
CREATE TABLE routine_versions (
  name TEXT NOT NULL,
  version INTEGER NOT NULL,
  source TEXT NOT NULL,
  status TEXT NOT NULL,
  -- The version that was in use when this one was saved.
  base INTEGER,
  note TEXT NOT NULL,
  replay TEXT UNIQUE,
  savedBy TEXT NOT NULL,
  decidedBy TEXT,
  createdAt TEXT NOT NULL,
  code TEXT NOT NULL,
  PRIMARY KEY (name, version)
) STRICT;
