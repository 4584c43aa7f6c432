-- A card holds one or more cases, and a case one or more messages.
-- A card outlives its cases, as a row of statistics that holds no text and no author.

CREATE TABLE cards (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id  INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    kind       TEXT NOT NULL,                 -- flag, flood, report, or a spot check: near, random
    created_at REAL NOT NULL,
    last_at    REAL NOT NULL,                 -- when its newest case came
    score      REAL NOT NULL DEFAULT 0,       -- of its worst case
    automatic  INTEGER NOT NULL DEFAULT 0,    -- whether the bot acted by itself
    state      TEXT NOT NULL DEFAULT 'open',  -- or abusive, fine, dismissed, expired
    decided_by INTEGER,
    decided_at REAL,
    channel_id INTEGER,                       -- where it was posted; NULL until then
    message_id INTEGER,
    pinged_at  REAL,
    revision   INTEGER NOT NULL DEFAULT 1,    -- rises with every change
    shown      INTEGER NOT NULL DEFAULT 0     -- the revision that Discord has
);
CREATE INDEX cards_by_time ON cards (server_id, created_at, kind, state, decided_at);
CREATE INDEX cards_open ON cards (server_id, score DESC, id) WHERE state = 'open';
CREATE INDEX cards_stale ON cards (server_id, message_id) WHERE shown < revision;
CREATE INDEX cards_floods ON cards (server_id) WHERE kind = 'flood';
CREATE INDEX cards_pinged ON cards (server_id, pinged_at) WHERE pinged_at IS NOT NULL;
CREATE INDEX cards_automatic ON cards (server_id, decided_at) WHERE automatic;

CREATE TABLE cases (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    card_id         INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    server_id       INTEGER NOT NULL,
    channel_id      INTEGER NOT NULL,
    message_id      INTEGER NOT NULL,            -- its first message; for a title, the thread
    author_id       INTEGER NOT NULL,
    author_name     TEXT NOT NULL,
    top_role_id     INTEGER,
    created_at      REAL NOT NULL,
    traits          INTEGER NOT NULL,            -- bits: see store.cases.Trait
    score           REAL NOT NULL,
    reason          TEXT NOT NULL,               -- model, label or phrase
    verdict         TEXT,                        -- derived from the rulings
    edited          INTEGER NOT NULL DEFAULT 0,  -- since it was stored
    deleted         INTEGER NOT NULL DEFAULT 0,
    erasing         INTEGER NOT NULL DEFAULT 0,  -- to be erased once its card closes
    reply_author_id INTEGER,
    reply_text      TEXT,
    drivers         TEXT NOT NULL,               -- JSON: [word, start, end, log-odds] each
    key             TEXT NOT NULL,
    text            TEXT NOT NULL
);
CREATE INDEX cases_by_card ON cases (card_id);
CREATE INDEX cases_by_key ON cases (server_id, key, created_at);
CREATE INDEX cases_by_author ON cases (server_id, author_id, created_at);
CREATE INDEX cases_unlabelled ON cases (created_at) WHERE verdict IS NULL OR verdict = 'dismissed';
CREATE INDEX cases_erasing ON cases (server_id) WHERE erasing;

CREATE TABLE case_messages (
    case_id    INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (case_id, message_id)
) WITHOUT ROWID;
CREATE INDEX case_messages_by_message ON case_messages (message_id);

-- What moderators decided. The newest ruling that covers a case is its verdict.
CREATE TABLE rulings (
    id           INTEGER PRIMARY KEY,
    card_id      INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    case_id      INTEGER REFERENCES cases ON DELETE CASCADE,  -- covers its text; NULL covers all
    label_id     INTEGER REFERENCES labels ON DELETE SET NULL,
    turn         INTEGER NOT NULL,               -- shared by the rulings of one click
    verdict      TEXT NOT NULL,                  -- abusive, fine or dismissed
    moderator_id INTEGER,
    created_at   REAL NOT NULL
);
CREATE INDEX rulings_by_card ON rulings (card_id);
CREATE INDEX rulings_by_case ON rulings (case_id) WHERE case_id IS NOT NULL;
CREATE INDEX rulings_by_label ON rulings (label_id) WHERE label_id IS NOT NULL;

CREATE TABLE actions (
    case_id      INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    kind         TEXT NOT NULL,                  -- delete, timeout, lift or ban
    automatic    INTEGER NOT NULL,
    moderator_id INTEGER,
    until        REAL,                           -- when the timeout ends
    problem      TEXT,                           -- NULL until it is tried, then '' if it worked
    PRIMARY KEY (case_id, kind, automatic)
) WITHOUT ROWID;
CREATE INDEX actions_due ON actions (kind) WHERE problem IS NULL;
CREATE INDEX actions_running ON actions (until) WHERE automatic AND kind = 'timeout';

CREATE TABLE reports (
    case_id     INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    reporter_id INTEGER NOT NULL,
    PRIMARY KEY (case_id, reporter_id)
) WITHOUT ROWID;

-- Messages for the review channel that are not cards, until they are posted.
CREATE TABLE notices (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    text      TEXT NOT NULL
);

-- Each deletion of members' data since the file was last rewritten.
CREATE TABLE scrubs (id INTEGER PRIMARY KEY AUTOINCREMENT);
