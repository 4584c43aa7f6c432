-- Cards for patterns, and the talk around a case.

-- `cards.source` and `cases.reason` gain pile-on, hounding, grooming, spree and trap, and
-- `cards.state` and the verdicts gain banter.
ALTER TABLE cases ADD COLUMN target_id INTEGER;  -- the member whom a pattern is aimed at
-- JSON: [role, author, channel, message, text] for each line. See store.cases.Line.
ALTER TABLE cases ADD COLUMN exchange TEXT NOT NULL DEFAULT '[]';

-- Open cards are drawn again, since they now show their gravest texts and not their first.
UPDATE cards SET revision = revision + 1 WHERE state = 'open';
