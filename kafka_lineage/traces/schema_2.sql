-- What version 2 adds to schema.sql. Events that version 1 stored have nulls here.
ALTER TABLE events ADD subtask INTEGER;
ALTER TABLE events ADD checkpoint INTEGER;
ALTER TABLE events ADD topic TEXT;
ALTER TABLE events ADD partition INTEGER;
ALTER TABLE events ADD offset INTEGER;
CREATE INDEX events_by_offset ON events (topic, partition, offset) WHERE topic IS NOT NULL;

CREATE TABLE warnings (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, warning TEXT,
    PRIMARY KEY (run, op, warning)
);
CREATE TABLE topics (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, topic TEXT, servers TEXT, group_id TEXT, client_id TEXT,
    PRIMARY KEY (run, op, topic)
);
CREATE TABLE starts (
    run INTEGER REFERENCES runs ON DELETE CASCADE, op TEXT, subtask INTEGER, attempt INTEGER, time INTEGER,
    restored INTEGER,  -- The checkpoint that the attempt began from: 0 for none, and null if Flink did not tell it.
    PRIMARY KEY (run, op, subtask, attempt)
);
