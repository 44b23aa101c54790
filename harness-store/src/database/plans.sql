-- Lists keep a run's steps together, by the number of the first. An action without a run has its own.
ALTER TABLE harness_actions ADD COLUMN first_step BIGINT NOT NULL DEFAULT 0;
UPDATE harness_actions SET first_step = COALESCE(
    (SELECT MIN(step.number) FROM harness_actions AS step WHERE step.run = harness_actions.run), number
);
DROP INDEX harness_actions_by_status;
CREATE INDEX harness_actions_by_status ON harness_actions (status, first_step DESC, number);
CREATE INDEX harness_actions_by_plan ON harness_actions (first_step DESC, number);

-- These steps follow one that will never run. They expire, so that the queue records their lapse in the chain.
UPDATE harness_actions SET expires = 0 WHERE status = 'pending' AND EXISTS (
    SELECT 1 FROM harness_actions AS step
    WHERE step.run = harness_actions.run AND step.number < harness_actions.number
        AND step.status IN ('rejected', 'stale', 'failed')
);
