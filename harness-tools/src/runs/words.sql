-- JSON: the fields of what the input named.
ALTER TABLE harness_runs ADD COLUMN words TEXT NOT NULL DEFAULT '{}';
-- The input and those fields, in lower case.
ALTER TABLE harness_runs ADD COLUMN searched TEXT NOT NULL DEFAULT '';
UPDATE harness_runs SET searched = LOWER(input);

ALTER TABLE harness_evals ADD COLUMN coverage TEXT NOT NULL DEFAULT 'full';
