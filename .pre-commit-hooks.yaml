# Each runs the `harness` on the PATH, which is the one that the agents' hooks run.
- id: harness-lint
  name: harness lint
  description: Check the primitives, and the always-loaded text against its caps.
  entry: harness lint
  language: system
  pass_filenames: false
  # A deleted source is no file that a pattern could match.
  always_run: true

- id: harness-check
  name: harness generate --check
  description: Fail on an error in the primitives, or if the generated files are stale.
  entry: harness generate --check
  language: system
  pass_filenames: false
  always_run: true

- id: harness-rules
  name: harness check
  description: Fail if what is staged breaks a rule. It runs the commands of `run` rules.
  entry: harness check --staged --trust
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
