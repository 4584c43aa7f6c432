-- Cards, cases, rulings and actions. "Kind" now means the kind of harm.

-- `source` gains crowd, copies and distress, and `state` gains merged.
ALTER TABLE cards RENAME COLUMN kind TO source;
ALTER TABLE cards ADD COLUMN kind TEXT;                           -- of its most urgent case
ALTER TABLE cards ADD COLUMN urgency INTEGER NOT NULL DEFAULT 0;  -- follows from the kind
ALTER TABLE cards ADD COLUMN moved_to INTEGER;                    -- the card that took its cases
DROP INDEX cards_by_time;
DROP INDEX cards_open;
DROP INDEX cards_stale;
CREATE INDEX cards_by_time ON cards (server_id, created_at, source);
CREATE INDEX cards_open ON cards (server_id, urgency DESC, score DESC) WHERE state = 'open';
CREATE INDEX cards_stale ON cards (server_id, message_id, urgency DESC) WHERE shown < revision;

ALTER TABLE cases ADD COLUMN kind TEXT;
ALTER TABLE cases ADD COLUMN language TEXT;
ALTER TABLE cases ADD COLUMN joined_at REAL;                      -- when its author joined
ALTER TABLE cases ADD COLUMN attachments TEXT NOT NULL DEFAULT '[]';  -- JSON: [name, link] each
ALTER TABLE cases ADD COLUMN crowd INTEGER;                       -- a hash of what a crowd posted
CREATE INDEX cases_by_crowd ON cases (server_id, crowd, created_at) WHERE crowd IS NOT NULL;

-- A ruling that is taken back stays, so that a rollback can restore it.
ALTER TABLE rulings ADD COLUMN withdrawn_at REAL;
ALTER TABLE rulings ADD COLUMN withdrawn_by INTEGER;

ALTER TABLE actions ADD COLUMN created_at REAL;

ALTER TABLE reports ADD COLUMN reason TEXT;
-- Cards used to name their reporters. Have those drawn again.
UPDATE cards SET revision = revision + 1
WHERE id IN (SELECT card_id FROM reports JOIN cases ON id = case_id);
