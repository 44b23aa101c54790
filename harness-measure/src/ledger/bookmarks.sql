-- Where the latest pass over a large transcript stopped. A ledger of the first release lacks this table.
CREATE TABLE IF NOT EXISTS bookmarks (
    file        TEXT PRIMARY KEY,
    stamp       TEXT NOT NULL,        -- that of its row in `transcripts`, or else it is out of date
    made        INTEGER NOT NULL,
    maker       TEXT NOT NULL,        -- a digest of the reader's revision and the detectors'
    state       TEXT NOT NULL,        -- theirs, as JSON
    seen        BLOB NOT NULL         -- the keys of the events so far
);
CREATE INDEX IF NOT EXISTS bookmarks_by_age ON bookmarks (made);
