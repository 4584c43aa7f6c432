-- Times are Unix seconds. Deleting a server deletes everything that belongs to it.

CREATE TABLE servers (
    id          INTEGER PRIMARY KEY,
    settings    TEXT NOT NULL,               -- JSON
    revision    INTEGER NOT NULL DEFAULT 0,  -- rises with every change to labels or phrases
    key_version TEXT NOT NULL                -- the model version that normalised labels.key
);

CREATE TABLE imports (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id    INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    name         TEXT NOT NULL,
    created_at   REAL NOT NULL
);

-- The ledger. For each key, the newest label that is not withdrawn stands.
CREATE TABLE labels (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id    INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    key          TEXT NOT NULL,              -- the text's normalised words
    text         TEXT NOT NULL,
    abusive      INTEGER NOT NULL,
    teaches      INTEGER NOT NULL,           -- 0 when given while learning was off
    created_at   REAL NOT NULL,
    moderator_id INTEGER,                    -- NULL from the command line, or once erased
    import_id    INTEGER,
    replaces     INTEGER,                    -- the label that stood until then
    author_id    INTEGER,
    channel_id   INTEGER,
    message_id   INTEGER,
    withdrawn_at REAL,
    withdrawn_by INTEGER
);
CREATE INDEX labels_by_server ON labels (server_id);
CREATE INDEX labels_in_force ON labels (server_id, key, id, abusive, teaches)
    WHERE withdrawn_at IS NULL;

-- Derived from the labels, and rebuilt when `revision` or `version` is out of date.
CREATE TABLE counts (
    server_id INTEGER PRIMARY KEY REFERENCES servers ON DELETE CASCADE,
    revision  INTEGER NOT NULL,
    version   TEXT NOT NULL,
    layer     BLOB NOT NULL                  -- each feature's id and its two counts
);

CREATE TABLE phrases (
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    text      TEXT NOT NULL,
    flag      INTEGER NOT NULL,              -- 1 always flags, 0 is left out of the score
    PRIMARY KEY (server_id, text)
) WITHOUT ROWID;

-- How many messages scored in each band. No text and no member ids.
CREATE TABLE scores (
    server_id  INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    day        INTEGER NOT NULL,             -- days since 1970, UTC
    channel_id INTEGER NOT NULL,
    band       INTEGER NOT NULL,
    messages   INTEGER NOT NULL,
    PRIMARY KEY (server_id, day, channel_id, band)
) WITHOUT ROWID;
