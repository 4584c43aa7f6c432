-- Every action waits here until it is done, and the facts that the two signs rest on.

ALTER TABLE actions RENAME TO old_actions;
CREATE TABLE actions (
    action_id    INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id    INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    member_id    INTEGER NOT NULL,
    case_id      INTEGER REFERENCES cases ON DELETE CASCADE,  -- NULL to lift another's timeout
    kind         TEXT NOT NULL,               -- delete, timeout, lift or ban
    created_at   REAL NOT NULL,
    automatic    INTEGER NOT NULL,
    moderator_id INTEGER,
    seconds      INTEGER NOT NULL DEFAULT 0,  -- a timeout's length
    signs        TEXT NOT NULL DEFAULT '',    -- why the bot acted, with commas between
    mass         INTEGER NOT NULL DEFAULT 0,  -- one of a list's
    replaces     INTEGER NOT NULL DEFAULT 0,  -- whether it overrides any other timeout
    until        REAL,                        -- when the timeout ends, once it is given
    problem      TEXT,                        -- NULL while it waits, then '' if it worked
    retry_at     REAL                         -- set when Discord failed to answer
);
INSERT INTO actions (server_id, member_id, case_id, kind, created_at, automatic, moderator_id,
                     seconds, until, problem)
SELECT server_id, author_id, case_id, old.kind, coalesce(old.created_at, cases.created_at),
       automatic, moderator_id,
       coalesce(max(0, round(until - coalesce(old.created_at, cases.created_at))), 0), until, problem
FROM old_actions AS old JOIN cases ON id = case_id;
DROP TABLE old_actions;
CREATE INDEX actions_by_case ON actions (case_id);
CREATE INDEX actions_by_member ON actions (server_id, member_id);
CREATE INDEX actions_by_moderator ON actions (moderator_id, created_at);
CREATE INDEX actions_due ON actions (server_id) WHERE problem IS NULL;
CREATE INDEX actions_running ON actions (server_id, until) WHERE automatic AND kind = 'timeout';

-- A moderator's choice in the list of a card's accounts. NULL leaves it to the signs.
ALTER TABLE cases ADD COLUMN ticked INTEGER;
-- 1 if its card was confirmed because of other accounts.
ALTER TABLE cases ADD COLUMN bystander INTEGER NOT NULL DEFAULT 0;
UPDATE cases SET bystander = 1
WHERE verdict = 'abusive' AND card_id IN (SELECT id FROM cards WHERE source = 'flood')
    AND author_id NOT IN (
        SELECT labels.author_id FROM rulings JOIN labels ON labels.id = label_id
        WHERE rulings.card_id = cases.card_id AND rulings.withdrawn_at IS NULL
            AND labels.author_id IS NOT NULL);
CREATE INDEX IF NOT EXISTS cases_by_target ON cases (server_id, target_id)
    WHERE target_id IS NOT NULL;
CREATE INDEX cases_of_newcomers ON cases (server_id, created_at)
    WHERE joined_at > created_at - 86400;

-- 1 if the labelled message was a quote or a forward.
ALTER TABLE labels ADD COLUMN borrowed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX labels_by_author ON labels (server_id, author_id) WHERE author_id IS NOT NULL;

-- Closing a distress card deletes its cases, but its member stays protected for the day.
CREATE TABLE closed_distress (
    server_id  INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    member_id  INTEGER NOT NULL,
    created_at REAL NOT NULL,
    PRIMARY KEY (server_id, member_id)
) WITHOUT ROWID;

-- Automatic actions that were turned on before there were kinds keep to what they hit then.
UPDATE servers SET settings = iif(
    coalesce(json_extract(settings, '$.auto_action'), 'off') = 'off',
    json_remove(settings, '$.auto_kinds'),
    json_set(settings, '$.auto_kinds', json('["insult", "hate"]')))
WHERE json_extract(settings, '$.auto_kinds') IS NULL;
