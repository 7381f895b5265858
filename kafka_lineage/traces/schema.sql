CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL UNIQUE,
    job TEXT,  -- Null until its job line has come.
    runtime TEXT,
    sample REAL,
    flink_job_id TEXT,
    started INTEGER,
    heard INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0,
    failed_over INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE operators (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, name TEXT, type TEXT,
    PRIMARY KEY (run, op)
);
CREATE TABLE edges (
    run INTEGER REFERENCES runs ON DELETE CASCADE, source TEXT, target TEXT, side_output TEXT,
    PRIMARY KEY (run, source, target, side_output)
);
CREATE TABLE losses (
    run INTEGER REFERENCES runs ON DELETE CASCADE, time INTEGER, count INTEGER, reason TEXT,
    PRIMARY KEY (run, time, count, reason)
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    op TEXT NOT NULL,
    kind TEXT NOT NULL,
    time INTEGER NOT NULL,
    key TEXT,
    state TEXT,
    attempt INTEGER NOT NULL,
    likeness INTEGER,  -- The same for an event and its replay. Only in a run that failed over, as the index is dear.
    value TEXT NOT NULL,
    line BLOB NOT NULL  -- Without its value.
);
CREATE INDEX events_by_time ON events (run, time);
CREATE INDEX events_by_key ON events (run, key, time) WHERE key IS NOT NULL;
CREATE INDEX events_by_likeness ON events (likeness, attempt) WHERE likeness IS NOT NULL;
CREATE TABLE links (parent INTEGER, child INTEGER, PRIMARY KEY (parent, child)) WITHOUT ROWID;

-- Sums over a run's whole life, which retention does not lower.
CREATE TABLE counts (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, kind TEXT, side_output TEXT, events INTEGER,
    PRIMARY KEY (run, op, kind, side_output)
) WITHOUT ROWID;
CREATE TABLE calls (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, calls INTEGER, nanos REAL, longest INTEGER, slowest INTEGER,
    PRIMARY KEY (run, op)
) WITHOUT ROWID;
CREATE TABLE keys (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, key TEXT, calls INTEGER, nanos REAL, last INTEGER,
    PRIMARY KEY (run, op, key)
) WITHOUT ROWID;

-- How far each file or partition has been read, written together with its events.
CREATE TABLE positions (origin TEXT PRIMARY KEY, position INTEGER NOT NULL);
