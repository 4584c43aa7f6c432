-- Holds and retention.

-- Set once the author has asked to be erased: when the hold on confirmed abuse ends.
ALTER TABLE cases ADD COLUMN erase_at REAL;
ALTER TABLE labels ADD COLUMN erase_at REAL;
CREATE INDEX labels_erasing ON labels (server_id) WHERE erase_at IS NOT NULL;

-- 1 once a Fine label has reached the retention period and its channel was found to be public.
ALTER TABLE labels ADD COLUMN public INTEGER NOT NULL DEFAULT 0;
CREATE INDEX labels_maybe_private ON labels (created_at)
    WHERE NOT abusive AND NOT public AND channel_id IS NOT NULL;

DROP INDEX cases_unlabelled;
CREATE INDEX cases_unconfirmed ON cases (created_at) WHERE verdict IS NOT 'abusive';
CREATE INDEX cases_confirmed ON cases (created_at) WHERE verdict = 'abusive';

-- When an older database was upgraded. What it had kept without limit is counted from then.
CREATE TABLE retention_start (at REAL NOT NULL);
INSERT INTO retention_start SELECT strftime('%s', 'now') FROM servers LIMIT 1;
