CREATE TABLE harness_runs (
    id BIGINT PRIMARY KEY,
    started BIGINT NOT NULL,
    -- A run that is still `running` after this has lost its process.
    deadline BIGINT NOT NULL,
    input TEXT NOT NULL,
    surface TEXT NOT NULL,
    requester TEXT NOT NULL,
    engine_asked TEXT NOT NULL,
    replay_of BIGINT REFERENCES harness_runs (id),
    -- JSON. The columns after it repeat those of its fields that lists filter by.
    outcome TEXT NOT NULL,
    status TEXT NOT NULL,
    engine TEXT NOT NULL,
    skill TEXT,
    fell_back BOOLEAN NOT NULL
);
-- A broad filter's index also holds the others, so that no row is read only to be passed over.
CREATE INDEX harness_runs_by_surface ON harness_runs (surface, id, status, engine, skill, fell_back);
CREATE INDEX harness_runs_by_fallback ON harness_runs (fell_back, id, status, engine, skill, surface);
CREATE INDEX harness_runs_by_engine ON harness_runs (engine, id, status, skill, fell_back, surface);
CREATE INDEX harness_runs_by_skill ON harness_runs (skill, id, status, engine, fell_back, surface);
CREATE INDEX harness_runs_by_status ON harness_runs (status, id, engine, skill, fell_back, surface);
CREATE INDEX harness_runs_by_original ON harness_runs (replay_of, id);
CREATE INDEX harness_runs_by_input ON harness_runs (input, id);

CREATE TABLE harness_run_traces (
    run BIGINT PRIMARY KEY REFERENCES harness_runs (id),
    steps TEXT NOT NULL
);

CREATE TABLE harness_evals (
    id BIGINT PRIMARY KEY,
    started BIGINT NOT NULL,
    engine TEXT NOT NULL,
    -- Empty for the rules.
    model TEXT NOT NULL,
    score TEXT NOT NULL,
    cases TEXT NOT NULL
);
CREATE INDEX harness_evals_by_model ON harness_evals (engine, model, id);

-- Whether each case passed when it last ran, which tells a regression from a case that never did.
CREATE TABLE harness_eval_standing (
    engine TEXT NOT NULL,
    model TEXT NOT NULL,
    name TEXT NOT NULL,
    passed BOOLEAN NOT NULL,
    PRIMARY KEY (engine, model, name)
);

-- What was spent or is reserved on each day, counted from 1970 in UTC.
CREATE TABLE harness_spend (
    day BIGINT PRIMARY KEY,
    microdollars BIGINT NOT NULL
);
