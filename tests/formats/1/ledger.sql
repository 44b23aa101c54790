-- The ledger after `harness usage` had scanned the sessions of `hook.toml`.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE transcripts (
    id          INTEGER PRIMARY KEY,
    file        TEXT NOT NULL UNIQUE, -- a digest of its path
    stamp       TEXT NOT NULL,        -- its size and time when read, and who read it
    runtime     TEXT NOT NULL,
    session     TEXT NOT NULL,
    agent       TEXT,
    role        TEXT,
    thread      TEXT,                 -- null if its keys are unique everywhere
    origin      TEXT,                 -- the thread whose history it repeats
    repository  TEXT,
    started     INTEGER,
    ended       INTEGER,
    turns       INTEGER NOT NULL,
    unreadable  INTEGER NOT NULL,     -- lines
    fresh       TEXT NOT NULL,        -- revisions of the detectors that ran on it at this stamp
    measured    TEXT NOT NULL,        -- digests of the detectors that ever got through it
    failed      TEXT NOT NULL,        -- digests of those that panicked on it
    models      TEXT NOT NULL         -- the names that its responses refer to, one a line
);
INSERT INTO transcripts VALUES(1,'31e8b2e58d3eef12','778 1798211866715560678 0.1.0','claude-code','s1',NULL,NULL,NULL,NULL,'@PROJECT@',1773109800000,1773109800000,0,0,'9f04d2eef28b0631 b570398a52384bb3 deb25d71b10b69d8 afc1245a547254f1','ec313dfc91618098 f75600197152722c 722402031daa144d 1db28e5969cc87de','','claude-haiku-4-5-20251001');
INSERT INTO transcripts VALUES(2,'9b66e52f6ea9a302','385 1798211866935000250 0.1.0','claude-code','s2',NULL,NULL,NULL,NULL,'@PROJECT@',1773109800000,1773109800000,0,0,'9f04d2eef28b0631 b570398a52384bb3 deb25d71b10b69d8 afc1245a547254f1','ec313dfc91618098 f75600197152722c 722402031daa144d 1db28e5969cc87de','','claude-haiku-4-5-20251001');
CREATE TABLE activity (
    transcript  INTEGER PRIMARY KEY REFERENCES transcripts,
    responses   BLOB NOT NULL,
    calls       BLOB NOT NULL
);
INSERT INTO activity VALUES(1,X'570ee2cd394ef513c1d8d1accd3301020a64ac022800772c42a878ad2d97c1d8d1accd3301020a14ac022800',X'c544b07e5659ec876121600b2d87e460');
INSERT INTO activity VALUES(2,X'b1af03c73bbf6567c1d8d1accd3301020a07ac022800',X'2595e3c27a287960');
CREATE TABLE marks (
    transcript  INTEGER NOT NULL REFERENCES transcripts,
    detector    TEXT NOT NULL,
    marks       BLOB NOT NULL,
    UNIQUE (transcript, detector)
);
INSERT INTO marks VALUES(1,'722402031daa144d',X'c544b07e5659ec87c1d8d1accd3300010263316121600b2d87e460c1d8d1accd33000000');
INSERT INTO marks VALUES(2,'1db28e5969cc87de',X'2595e3c27a287960c1d8d1accd330001026335');
CREATE TABLE versions (
    project     TEXT NOT NULL,
    name        TEXT NOT NULL,
    digest      TEXT NOT NULL,
    has_opportunity INTEGER NOT NULL,
    first_seen  INTEGER NOT NULL,
    PRIMARY KEY (project, name, digest)
) WITHOUT ROWID;
INSERT INTO versions VALUES('@PROJECT@','few-downloads/few-downloads','ec313dfc91618098',0,1798211867067);
INSERT INTO versions VALUES('@PROJECT@','no-dbg/no-dbg','f75600197152722c',0,1798211867067);
INSERT INTO versions VALUES('@PROJECT@','no-force-push/no-force-push','722402031daa144d',1,1798211867067);
INSERT INTO versions VALUES('@PROJECT@','no-sleep/no-sleep','1db28e5969cc87de',0,1798211867067);
CREATE TABLE interventions (
    session     TEXT NOT NULL,
    call        TEXT NOT NULL,
    source      TEXT NOT NULL,
    is_denial   INTEGER NOT NULL,
    time        INTEGER,
    PRIMARY KEY (session, call, source)
) WITHOUT ROWID;
INSERT INTO interventions VALUES('s1','c1','rules/no-force-push',1,1798211866000);
CREATE TABLE in_force (
    session     TEXT NOT NULL,
    note        TEXT NOT NULL,
    UNIQUE (session, note)
);
INSERT INTO in_force VALUES('s2','{"rules":{"few-downloads":"5d4e495f984d9dc6","no-dbg":"beb4c3a5e6f97238","no-force-push":"eece06c45c8a7433","no-sleep":"91e3018bfa528abd"},"stances":{"cost":"lean"}}');
INSERT INTO in_force VALUES('s1','{"rules":{"few-downloads":"5d4e495f984d9dc6","no-dbg":"beb4c3a5e6f97238","no-force-push":"eece06c45c8a7433","no-sleep":"91e3018bfa528abd"},"stances":{"cost":"lean"}}');
COMMIT;
PRAGMA user_version = 1;
