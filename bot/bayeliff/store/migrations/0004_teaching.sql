-- The ledger of labels, and the counts made from it.

-- From here on `revision` rises with the labels only.
ALTER TABLE servers ADD COLUMN phrase_revision INTEGER NOT NULL DEFAULT 0;

ALTER TABLE labels ADD COLUMN kind TEXT;      -- of harm, where a moderator named one
ALTER TABLE labels ADD COLUMN threshold REAL; -- of its channel: Fine holds nowhere stricter
-- What it decides: 'text' (every copy), 'counts' (nothing, but it may teach) or 'message' (its own).
ALTER TABLE labels ADD COLUMN reach TEXT NOT NULL DEFAULT 'text';

-- The category of an older label's channel is not known, so a category's sensitivity is missed.
UPDATE labels SET threshold = (
    SELECT CASE coalesce(json_extract(settings, '$.sensitivity_overrides."' || channel_id || '"'),
                         json_extract(settings, '$.sensitivity'))
        WHEN 'relaxed' THEN 0.8 WHEN 'strict' THEN 0.25 ELSE 0.5 END
    FROM servers WHERE id = server_id)
WHERE channel_id IS NOT NULL AND NOT abusive;

DROP INDEX labels_in_force;
CREATE INDEX labels_in_force ON labels (server_id, key) WHERE withdrawn_at IS NULL;
CREATE INDEX labels_withdrawn ON labels (server_id, withdrawn_at) WHERE withdrawn_at IS NOT NULL;

-- Each label adds to these rows in its own transaction. They are counted again from the ledger
-- when `servers.key_version` is out of date, as it is after this migration.
DROP TABLE counts;
CREATE TABLE counts (
    server_id    INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    feature      TEXT NOT NULL,     -- word, pair, gram, missed, total, or a kind of harm
    text         TEXT NOT NULL,
    abusive      INTEGER NOT NULL,  -- labels that hold it
    fine         INTEGER NOT NULL,
    abusive_mass INTEGER NOT NULL,  -- those labels again, in thousandths: a long one counts less
    fine_mass    INTEGER NOT NULL,
    PRIMARY KEY (server_id, feature, text)
) WITHOUT ROWID;
