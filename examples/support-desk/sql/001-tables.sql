-- Times are Unix seconds, and money is in cents.

CREATE TABLE organisation (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    plan          TEXT NOT NULL CHECK (plan IN ('trial', 'team', 'business')),
    seats         BIGINT NOT NULL,
    trial_ends_at BIGINT
);

CREATE TABLE member (
    email             TEXT PRIMARY KEY,
    organisation      TEXT NOT NULL REFERENCES organisation,
    status            TEXT NOT NULL CHECK (status IN ('invited', 'active', 'locked', 'removed')),
    failed_sign_ins   BIGINT NOT NULL,
    invite_expires_at BIGINT
);

CREATE TABLE payment (
    id           TEXT PRIMARY KEY,
    organisation TEXT NOT NULL REFERENCES organisation,
    invoice      TEXT NOT NULL,
    cents        BIGINT NOT NULL,
    status       TEXT NOT NULL CHECK (status IN ('paid', 'failed', 'refunded')),
    failure      TEXT,
    made_at      BIGINT NOT NULL
);

CREATE TABLE webhook (
    id           TEXT PRIMARY KEY,
    organisation TEXT NOT NULL REFERENCES organisation,
    url          TEXT NOT NULL,
    is_enabled   BOOLEAN NOT NULL,
    failures     BIGINT NOT NULL,
    last_status  BIGINT NOT NULL,
    checked_at   BIGINT NOT NULL
);

CREATE TABLE export (
    id              TEXT PRIMARY KEY,
    organisation    TEXT NOT NULL REFERENCES organisation,
    status          TEXT NOT NULL CHECK (status IN ('running', 'done', 'failed')),
    failure         TEXT,
    started_at      BIGINT NOT NULL,
    link_expires_at BIGINT
);

CREATE TABLE article (
    id         TEXT PRIMARY KEY,
    title      TEXT NOT NULL,
    body       TEXT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE ticket (
    id           TEXT PRIMARY KEY,
    organisation TEXT NOT NULL REFERENCES organisation,
    requester    TEXT NOT NULL,
    opened_at    BIGINT NOT NULL,
    subject      TEXT NOT NULL,
    body         TEXT NOT NULL,
    status       TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'resolved', 'escalated')),
    team         TEXT NOT NULL DEFAULT 'support',
    note         TEXT
);
