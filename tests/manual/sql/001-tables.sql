CREATE TABLE article (title TEXT, body TEXT);
CREATE TABLE ticket (id TEXT, status TEXT, opened_at BIGINT, organisation TEXT DEFAULT 'acme', body TEXT DEFAULT 'We were charged twice.');
