-- Times are seconds since 1970 by a clock that may jump. They are shown and filtered by, never ordered by.

CREATE TABLE notes (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) WITHOUT ROWID;
INSERT INTO notes VALUES ('id', '"' || lower(hex(randomblob(6))) || '"');

CREATE TABLE models (
    id       TEXT PRIMARY KEY,
    name     TEXT NOT NULL,
    classes  TEXT NOT NULL,  -- JSON list
    positive TEXT NOT NULL   -- JSON list
);

-- The latest row names the site's model.
CREATE TABLE choices (
    id       INTEGER PRIMARY KEY,
    model    TEXT NOT NULL,
    replaces TEXT,     -- running feeds of that model follow
    previous INTEGER,  -- the row that undo returns to
    time     REAL NOT NULL
);

-- A model's latest row stands.
CREATE TABLE thresholds (
    id       INTEGER PRIMARY KEY,
    model    TEXT NOT NULL,
    value    REAL NOT NULL CHECK (value BETWEEN 0 AND 1),
    goal     TEXT NOT NULL,  -- JSON
    evidence TEXT NOT NULL,  -- JSON
    previous INTEGER,        -- the row that undo returns to; NULL for the default, 0 if there is nothing to undo
    undo     INTEGER NOT NULL,
    author   TEXT NOT NULL,
    time     REAL NOT NULL
);

CREATE TABLE runs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    token    TEXT NOT NULL,  -- random; names the run's lock and its folder of pictures
    source   TEXT NOT NULL,
    live     INTEGER NOT NULL,
    time     REAL NOT NULL,
    frames   INTEGER NOT NULL DEFAULT 0,
    dropped  INTEGER NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0
);

-- Gaps in a feed or in its log.
CREATE TABLE events (
    id     INTEGER PRIMARY KEY,
    run    INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    detail TEXT NOT NULL,
    time   REAL NOT NULL
);

CREATE TABLE captures (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    run         INTEGER NOT NULL,
    model       TEXT NOT NULL,
    closed      INTEGER NOT NULL,
    time        REAL NOT NULL,
    duration    REAL NOT NULL,
    score       REAL NOT NULL CHECK (score BETWEEN 0 AND 1),
    draw        REAL NOT NULL,  -- random, 0 to 1: the order of review
    alarm       INTEGER NOT NULL,
    offset      REAL NOT NULL,
    first_frame INTEGER NOT NULL,
    last_frame  INTEGER NOT NULL,
    photo       TEXT,  -- its path; other captures have their run's source
    origin      TEXT,  -- identifies a file's content, so that it counts once
    where_x     REAL,
    where_y     REAL,
    look        BLOB   -- float32 statistics of the plain picture
);
CREATE INDEX captures_by_origin ON captures (origin, offset) WHERE origin IS NOT NULL;
CREATE INDEX open_captures ON captures (id) WHERE NOT closed;

-- Paths are relative to the site. A capture whose pictures were evicted has no row.
CREATE TABLE pictures (
    capture INTEGER PRIMARY KEY,
    plain   TEXT NOT NULL,
    peak    TEXT NOT NULL,
    bytes   INTEGER NOT NULL
);

-- Frame scores, a few dozen to a row: see scores.py.
CREATE TABLE scores (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    run     INTEGER NOT NULL,
    capture INTEGER NOT NULL,
    epoch   REAL NOT NULL,  -- a frame's time is this plus its offset
    frames  BLOB NOT NULL
);

-- Append-only. A capture's latest row stands, and NULL takes its label back.
CREATE TABLE labels (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    capture INTEGER NOT NULL,
    label   TEXT,
    author  TEXT NOT NULL,
    time    REAL NOT NULL,
    request TEXT,             -- chosen by a client, so that a request sent twice is stored once
    horizon INTEGER NOT NULL  -- the newest closed capture at that moment
);
CREATE INDEX labels_by_capture ON labels (capture);
CREATE TRIGGER labels_are_append_only BEFORE UPDATE ON labels
BEGIN SELECT RAISE(ABORT, 'labels are append-only'); END;

CREATE TABLE skips (
    capture INTEGER PRIMARY KEY,
    turn    INTEGER NOT NULL  -- drawn from the same sequence as the ids of labels
);
INSERT INTO sqlite_sequence VALUES ('labels', 0);
