-- Every change to a phrase. `before` and `after` are as `phrases.flag`, or NULL for "not listed".

CREATE TABLE phrase_log (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id    INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    text         TEXT NOT NULL,
    before       INTEGER,
    after        INTEGER,
    created_at   REAL NOT NULL,
    moderator_id INTEGER,                    -- NULL from the command line
    import_id    INTEGER,
    withdrawn_at REAL,                       -- set by a rollback
    withdrawn_by INTEGER
);
CREATE INDEX phrase_log_by_text ON phrase_log (server_id, text);
