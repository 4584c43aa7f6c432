-- Made by scripts/make_schema_fixture.py. Do not edit: users have such databases.
PRAGMA application_id = 1113148486;
PRAGMA user_version = 6;
BEGIN TRANSACTION;
CREATE TABLE actions (
    case_id      INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    kind         TEXT NOT NULL,                  -- delete, timeout, lift or ban
    automatic    INTEGER NOT NULL,
    moderator_id INTEGER,
    until        REAL,                           -- when the timeout ends
    problem      TEXT, created_at REAL,                           -- NULL until it is tried, then '' if it worked
    PRIMARY KEY (case_id, kind, automatic)
) WITHOUT ROWID;
INSERT INTO "actions" VALUES(1,'delete',0,1589715194047627267,NULL,'',1.79908803876696109765e+09);
CREATE TABLE cards (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id  INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    source       TEXT NOT NULL,                 -- flag, flood, report, or a spot check: near, random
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
, kind TEXT, urgency INTEGER NOT NULL DEFAULT 0, moved_to INTEGER);
INSERT INTO "cards" VALUES(1,1589715194047627264,'flag',1.79908803874453401567e+09,1.79908803874453401567e+09,9.94446487216112284812e-01,0,'abusive',1589715194047627267,1.79908803880176901821e+09,1589715194047627269,1589715198296457248,NULL,5,5,'insult',0,NULL);
INSERT INTO "cards" VALUES(2,1589715194047627264,'report',1.79908803879372501373e+09,1.79908803879372501373e+09,1.47406190517508275256e-02,0,'open',NULL,NULL,1589715194047627269,1589715198573281320,NULL,3,3,NULL,0,NULL);
INSERT INTO "cards" VALUES(3,1589715194047627264,'flag',1.7990880388303289413e+09,1.7990880388303289413e+09,9.99453774754974100247e-01,0,'abusive',1589715194047627267,1.79908803885072708129e+09,1589715194047627269,1589715198661361707,NULL,4,3,'insult',0,NULL);
CREATE TABLE case_messages (
    case_id    INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (case_id, message_id)
) WITHOUT ROWID;
INSERT INTO "case_messages" VALUES(1,1589715198225154079);
INSERT INTO "case_messages" VALUES(2,1589715198451646501);
INSERT INTO "case_messages" VALUES(3,1589715198606835754);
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
, kind TEXT, language TEXT, joined_at REAL, attachments TEXT NOT NULL DEFAULT '[]', crowd INTEGER, erase_at REAL);
INSERT INTO "cases" VALUES(1,1,1589715194047627264,1589715194047627268,1589715198225154079,1589715194047627270,'member',1589715194047627264,1.79908803874453401567e+09,0,9.94446487216112284812e-01,'model','abusive',0,1,0,NULL,NULL,'[["idiot", 20, 25, 4.352347860217326], ["worthless", 10, 19, 3.8229525441151213], ["you", 0, 3, 1.2684660353099833]]','you are a worthless idiot','you are a worthless idiot','insult','en',1799088037.741,'[]',NULL,NULL);
INSERT INTO "cases" VALUES(2,2,1589715194047627264,1589715194047627268,1589715198451646501,1589715198451646500,'second',1589715194047627264,1.79908803879372501373e+09,0,1.47406190517508275256e-02,'model',NULL,0,0,0,NULL,NULL,'[]','see you at the lake','see you at the lake',NULL,'en',1799088038.791,'[]',NULL,NULL);
INSERT INTO "cases" VALUES(3,3,1589715194047627264,1589715194047627268,1589715198606835754,1589715198606835753,'leaver',1589715194047627264,1.7990880388303289413e+09,0,9.99453774754974100247e-01,'model','abusive',0,0,1,NULL,NULL,'[["moron", 19, 24, 4.308155172013039], ["stupid", 12, 18, 3.867954847429876], ["shut", 0, 4, 2.4983470402435572], ["you", 8, 11, 1.27684270032898]]','shut up you stupid moron','shut up you stupid moron','insult','en',1799088038.828,'[]',NULL,1.79969283908281207085e+09);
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
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<ab',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<abs',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<abso',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<ar',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<are',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<are>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<bo',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<bos',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<boss',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<fi',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<fig',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<figh',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<gl',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<glo',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<glor',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<id',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<idi',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<idio',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<ki',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<kil',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<kill',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<me',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<me>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<mo',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<mor',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<moro',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<ni',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<nic',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<nice',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<on',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<one',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<one>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<po',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<pot',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<pota',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<sh',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<shu',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<shut',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<st',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<stu',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<stup',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<th',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<tha',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<that',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<up',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<up>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<wo',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<wor',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<wort',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<yo',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<you',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','<you>',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','abs',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','abso',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','absol',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','aff',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','affl',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','affle',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','are',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','are>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','at>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ato',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ato>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','bos',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','boss',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','boss>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','bso',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','bsol',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','bsolu',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ce>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','dio',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','diot',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','diot>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ed>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ess',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ess>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ffl',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ffle',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ffle>',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','fig',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','figh',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','fight',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','fle',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','fle>',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ght',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ght>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','glo',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','glor',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','glorp',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hat',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hat>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hle',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hles',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hless',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ht>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hut',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','hut>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ice',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ice>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','id>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','idi',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','idio',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','idiot',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','igh',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ight',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ight>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ill',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ille',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','illed',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','iot',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','iot>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','kil',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','kill',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','kille',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','le>',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','led',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','led>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','les',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','less',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','less>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lle',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lled',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lled>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lor',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lorp',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lorpw',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lut',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lute',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','lute>',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','me>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','mor',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','moro',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','moron',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ne>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','nic',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','nice',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','nice>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','olu',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','olut',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','olute',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','on>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','one',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','one>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','oro',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','oron',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','oron>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','orp',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','orpw',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','orpwa',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ort',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','orth',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','orthl',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','oss',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','oss>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ot>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ota',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','otat',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','otato',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ou>',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pid',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pid>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pot',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pota',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','potat',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pwa',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pwaf',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','pwaff',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','re>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ron',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ron>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','rpw',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','rpwa',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','rpwaf',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','rth',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','rthl',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','rthle',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','shu',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','shut',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','shut>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','sol',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','solu',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','solut',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ss>',1,1,447,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','stu',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','stup',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','stupi',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tat',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tato',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tato>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','te>',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tha',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','that',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','that>',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','thl',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','thle',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','thles',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','to>',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tup',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tupi',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','tupid',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','up>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','upi',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','upid',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','upid>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ut>',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ute',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','ute>',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','waf',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','waff',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','waffl',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','wor',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','wort',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','worth',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','you',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'gram','you>',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','a',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','are',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','idiot',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','moron',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','shut',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','stupid',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','up',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','worthless',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'insult','you',2,0,894,0);
INSERT INTO "counts" VALUES(1589715194047627264,'language','en',3,0,1471,0);
INSERT INTO "counts" VALUES(1589715194047627264,'missed','glorpwaffle',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair',' nice',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'pair',' shut',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair',' that',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'pair',' you',2,0,1024,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','a worthless',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','absolute glorpwaffle',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','are a',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','boss fight',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','fight killed',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','glorpwaffle ',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','idiot ',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','killed me',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','me ',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','moron ',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','nice one',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','one potato',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','potato ',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','shut up',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','stupid moron',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','that boss',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','up you',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','worthless idiot',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','you absolute',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','you are',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'pair','you stupid',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'total','insult',2,0,894,0);
INSERT INTO "counts" VALUES(1589715194047627264,'total','labels',3,2,1471,1024);
INSERT INTO "counts" VALUES(1589715194047627264,'total','unsuspected',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'total','words',13,8,6201,3966);
INSERT INTO "counts" VALUES(1589715194047627264,'word','a',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','absolute',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','are',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','boss',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'word','fight',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'word','glorpwaffle',1,0,577,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','idiot',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','killed',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'word','me',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'word','moron',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','nice',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'word','one',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'word','potato',0,1,0,577);
INSERT INTO "counts" VALUES(1589715194047627264,'word','shut',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','stupid',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','that',0,1,0,447);
INSERT INTO "counts" VALUES(1589715194047627264,'word','up',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','worthless',1,0,447,0);
INSERT INTO "counts" VALUES(1589715194047627264,'word','you',3,0,1471,0);
CREATE TABLE imports (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id    INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    name         TEXT NOT NULL,
    created_at   REAL NOT NULL
);
INSERT INTO "imports" VALUES(1,1589715194047627264,'labels.csv',1799088038.62947);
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
, kind TEXT, threshold REAL, reach TEXT NOT NULL DEFAULT 'text', erase_at REAL, public INTEGER NOT NULL DEFAULT 0);
INSERT INTO "labels" VALUES(1,1589715194047627264,'you absolute glorpwaffle','you absolute glorpwaffle',1,1,1799088038.62947,1589715194047627267,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'text',NULL,0);
INSERT INTO "labels" VALUES(2,1589715194047627264,'that boss fight killed me','that boss fight killed me',0,1,1799088038.62947,1589715194047627267,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'text',NULL,0);
INSERT INTO "labels" VALUES(3,1589715194047627264,'nice one potato','nice one, potato',1,1,1.79908803866805100443e+09,1589715194047627267,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'message',NULL,0);
INSERT INTO "labels" VALUES(4,1589715194047627264,'nice one potato','nice one, potato',0,1,1.79908803868326306338e+09,1589715194047627267,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'text',NULL,0);
INSERT INTO "labels" VALUES(5,1589715194047627264,'taught by mistake','taught by mistake',1,1,1799088038.7046,1589715194047627267,NULL,NULL,NULL,NULL,NULL,1.7990880387159190178e+09,1589715194047627267,NULL,NULL,'message',NULL,0);
INSERT INTO "labels" VALUES(6,1589715194047627264,'you are a worthless idiot','you are a worthless idiot',1,1,1.79908803879747700689e+09,1589715194047627267,NULL,NULL,1589715194047627270,1589715194047627268,1589715198225154079,NULL,NULL,'insult',0.5,'text',NULL,0);
INSERT INTO "labels" VALUES(7,1589715194047627264,'shut up you stupid moron','shut up you stupid moron',1,1,1.79908803884996104237e+09,1589715194047627267,NULL,NULL,1589715198606835753,1589715194047627268,1589715198606835754,NULL,NULL,'insult',0.5,'text',1.79969283908203911783e+09,0);
CREATE TABLE notices (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    text      TEXT NOT NULL
);
INSERT INTO "notices" VALUES(1,1589715194047627264,'<@1589715198606835753> (`leaver`) asked to be erased. **Confirmed messages held: 1** (card 3). They go <t:1799692839:f>, with what the filter learned from them alone, so act on them before then.');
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
INSERT INTO "phrase_log" VALUES(1,1589715194047627264,'free nitro',NULL,1,1.79908803872713494304e+09,1589715194047627267,NULL,NULL,NULL);
CREATE TABLE phrases (
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    text      TEXT NOT NULL,
    flag      INTEGER NOT NULL,              -- 1 always flags, 0 is left out of the score
    PRIMARY KEY (server_id, text)
) WITHOUT ROWID;
INSERT INTO "phrases" VALUES(1589715194047627264,'free nitro',1);
CREATE TABLE reports (
    case_id     INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
    reporter_id INTEGER NOT NULL, reason TEXT,
    PRIMARY KEY (case_id, reporter_id)
) WITHOUT ROWID;
INSERT INTO "reports" VALUES(2,1589715194047627270,NULL);
CREATE TABLE retention_start (at REAL NOT NULL);
CREATE TABLE rulings (
    id           INTEGER PRIMARY KEY,
    card_id      INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    case_id      INTEGER REFERENCES cases ON DELETE CASCADE,  -- covers its text; NULL covers all
    label_id     INTEGER REFERENCES labels ON DELETE SET NULL,
    turn         INTEGER NOT NULL,               -- shared by the rulings of one click
    verdict      TEXT NOT NULL,                  -- abusive, fine or dismissed
    moderator_id INTEGER,
    created_at   REAL NOT NULL
, withdrawn_at REAL, withdrawn_by INTEGER);
INSERT INTO "rulings" VALUES(1,1,NULL,6,4,'abusive',1589715194047627267,1.79908803880176901821e+09,NULL,NULL);
INSERT INTO "rulings" VALUES(2,3,NULL,7,2,'abusive',1589715194047627267,1.79908803885072708129e+09,NULL,NULL);
CREATE TABLE scores (
    server_id  INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    day        INTEGER NOT NULL,             -- days since 1970, UTC
    channel_id INTEGER NOT NULL,
    band       INTEGER NOT NULL,
    messages   INTEGER NOT NULL,
    PRIMARY KEY (server_id, day, channel_id, band)
) WITHOUT ROWID;
INSERT INTO "scores" VALUES(1589715194047627264,20822,1589715194047627268,0,1);
INSERT INTO "scores" VALUES(1589715194047627264,20822,1589715194047627268,19,2);
CREATE TABLE scrubs (id INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO "scrubs" VALUES(1);
CREATE TABLE servers (
    id          INTEGER PRIMARY KEY,
    settings    TEXT NOT NULL,               -- JSON
    revision    INTEGER NOT NULL DEFAULT 0,  -- rises with every change to labels or phrases
    key_version TEXT NOT NULL                -- the model version that normalised labels.key
, phrase_revision INTEGER NOT NULL DEFAULT 0);
INSERT INTO "servers" VALUES(1589715194047627264,'{"review_channel_id":1589715194047627269,"learn":true,"moderator_role_id":null,"ping_role_id":null,"sensitivity":"balanced","sensitivity_overrides":{},"ignored_kinds":[],"watched_overrides":{},"automatic":true,"automatic_overrides":{},"spot_checks":0,"exempt_role_ids":[],"exempt_channel_ids":[],"paused_until":0.0,"auto_action":"off","auto_threshold":0.99,"auto_kinds":null,"auto_since":0.0,"left_at":null}',8,'3.53e1bd0a3e76.9db362d5/1/2',1);
CREATE INDEX labels_by_server ON labels (server_id);
CREATE INDEX cards_floods ON cards (server_id) WHERE source = 'flood';
CREATE INDEX cards_pinged ON cards (server_id, pinged_at) WHERE pinged_at IS NOT NULL;
CREATE INDEX cards_automatic ON cards (server_id, decided_at) WHERE automatic;
CREATE INDEX cases_by_card ON cases (card_id);
CREATE INDEX cases_by_key ON cases (server_id, key, created_at);
CREATE INDEX cases_by_author ON cases (server_id, author_id, created_at);
CREATE INDEX cases_erasing ON cases (server_id) WHERE erasing;
CREATE INDEX case_messages_by_message ON case_messages (message_id);
CREATE INDEX rulings_by_card ON rulings (card_id);
CREATE INDEX rulings_by_case ON rulings (case_id) WHERE case_id IS NOT NULL;
CREATE INDEX rulings_by_label ON rulings (label_id) WHERE label_id IS NOT NULL;
CREATE INDEX actions_due ON actions (kind) WHERE problem IS NULL;
CREATE INDEX actions_running ON actions (until) WHERE automatic AND kind = 'timeout';
CREATE INDEX cards_by_time ON cards (server_id, created_at, source);
CREATE INDEX cards_open ON cards (server_id, urgency DESC, score DESC) WHERE state = 'open';
CREATE INDEX cards_stale ON cards (server_id, message_id, urgency DESC) WHERE shown < revision;
CREATE INDEX cases_by_crowd ON cases (server_id, crowd, created_at) WHERE crowd IS NOT NULL;
CREATE INDEX labels_in_force ON labels (server_id, key) WHERE withdrawn_at IS NULL;
CREATE INDEX labels_withdrawn ON labels (server_id, withdrawn_at) WHERE withdrawn_at IS NOT NULL;
CREATE INDEX phrase_log_by_text ON phrase_log (server_id, text);
CREATE INDEX labels_erasing ON labels (server_id) WHERE erase_at IS NOT NULL;
CREATE INDEX labels_maybe_private ON labels (created_at)
    WHERE NOT abusive AND NOT public AND channel_id IS NOT NULL;
CREATE INDEX cases_unconfirmed ON cases (created_at) WHERE verdict IS NOT 'abusive';
CREATE INDEX cases_confirmed ON cases (created_at) WHERE verdict = 'abusive';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('imports',1);
INSERT INTO "sqlite_sequence" VALUES('labels',7);
INSERT INTO "sqlite_sequence" VALUES('phrase_log',1);
INSERT INTO "sqlite_sequence" VALUES('cards',3);
INSERT INTO "sqlite_sequence" VALUES('cases',3);
INSERT INTO "sqlite_sequence" VALUES('notices',1);
INSERT INTO "sqlite_sequence" VALUES('scrubs',1);
COMMIT;
