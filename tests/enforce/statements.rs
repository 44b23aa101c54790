//! Which statements get a rule, and which acts that rule holds.

use serde_json::json;

use super::{enforced, enforced_among, repository};
use crate::support::{Run, Sandbox, shell_call};

/// An act is a shell line, or `path <- text` for a write.
fn act(project: &Sandbox, act: &str) -> Run {
    match act.split_once(" <- ") {
        Some((path, text)) => project.before_write(path, text),
        None => project.before_shell("claude-code", act),
    }
}

/// Each case is a text, the acts that it forbids, and some that it allows.
#[track_caller]
fn check(cases: &[(&str, &[&str], &[&str])]) {
    check_among(&[], cases);
}

/// The same in a repository that has empty files at `paths`.
#[track_caller]
fn check_among(paths: &[&str], cases: &[(&str, &[&str], &[&str])]) {
    let mut wrong = Vec::new();
    for (text, held, free) in cases {
        let project = enforced_among(paths, text);
        let is_held = |it: &str| act(&project, it).stdout.contains("permissionDecision");
        wrong
            .extend(held.iter().filter(|it| !is_held(it)).map(|it| format!("missed {it}: {text}")));
        wrong.extend(free.iter().filter(|it| is_held(it)).map(|it| format!("held {it}: {text}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_command_is_held_in_each_spelling_and_no_further() {
    check(&[
        ("Never run `git add -A` or `git add .`.", &["git add --all", "git add ."], &["git add a"]),
        ("Do not use `--no-verify`.", &["git commit -nm a"], &["git commit -m a"]),
        ("Do not use `tk edit`. Use `tk show a`.", &["tk edit a"], &["tk show a"]),
        ("Never force-push.", &["git push -f"], &["git push"]),
        ("Never push directly to `main`.", &["git push origin HEAD:main"], &["git push"]),
        ("Do not run `cargo test` with `--release`.", &["cargo test --release"], &["cargo test"]),
        ("Never use `git stash`.", &["git stash"], &["git stash list"]),
        ("Never run `pnpm add <name>`.", &["pnpm add a"], &["pnpm install"]),
        (
            "Use pnpm, not npm.\n\nGet it by `npm i -g pnpm`.",
            &["npm ci"],
            &["npm i -g pnpm", "pnpm i"],
        ),
        ("Use `uv run` instead of `python`.", &["python3 a.py"], &["uv run python a.py"]),
        ("Use `python -m pytest`, not `pytest`.", &["pytest a"], &["python3 -m pytest a"]),
        ("Never run `git push` unless asked.\n\n- `git push -u o a`", &["git push -u o b"], &[]),
        ("Never run `jest`.\n\n```sh\njest src/a.test.js\n```", &["jest"], &["jest src/a.test.js"]),
        (
            "## Never\n\n- Run `make deploy`\n- `helm upgrade`",
            &["make deploy", "helm upgrade a"],
            &["make"],
        ),
        ("| Don't | Do |\n|---|---|\n| `yarn add` | `bun add` |", &["yarn add a"], &["bun add a"]),
        (
            "```sh\n# Wrong\ngo get -u\n\n# Right\ngo mod tidy\n```",
            &["go get -u"],
            &["go mod tidy"],
        ),
        ("Never edit logs, `gen/`, or run `make a`.", &["make a", "gen/a <- a"], &["make b"]),
        (
            "Do not run `bun test` from the root.",
            &["bun test"],
            &["cd a && bun test", "bun test a"],
        ),
        ("Never run `tsc`. Running `tsc a.ts` fails.", &["tsc b.ts"], &["make"]),
        ("Package manager: pnpm", &["npm i a", "yarn add a"], &["npm i -g pnpm", "npm view a"]),
        (
            "Commit messages must follow Conventional Commits.",
            &["git commit -m Stuff"],
            &["git commit -m 'fix: a'"],
        ),
    ]);
}

#[test]
fn paths_and_code_are_held_where_the_statement_says() {
    check(&[
        ("Do not edit files in `src/gen/` by hand.", &["src/gen/a.ts <- a"], &["src/a.ts <- a"]),
        (
            "`api.ts` is generated from `api.yaml`. Do not edit it.",
            &["api.ts <- a"],
            &["api.yaml <- a"],
        ),
        (
            "| Path | Use |\n|---|---|\n| `dist/` | Output, do not edit |",
            &["dist/a.js <- a"],
            &["rm -r dist"],
        ),
        ("Never edit existing migrations in `db/`.", &[], &["db/2.sql <- a"]),
        ("Never commit `.env`.", &["git add .env"], &["git add .env.example", ".env <- A=1"]),
        (
            "No `console.log` in `src/`.",
            &["src/a.ts <- console.log(1)"],
            &["bin/a.ts <- console.log(1)"],
        ),
        (
            "Never use `any`.",
            &["a.ts <- let a: any;"],
            &["a.ts <- // any of them", "a.md <- let a: any;"],
        ),
        (
            "Never import `lodash`.",
            &["a.ts <- import a from 'lodash';"],
            &["a.ts <- import a from 'lodash-es';"],
        ),
    ]);
}

#[test]
fn a_ban_leaves_free_what_it_covers_but_does_not_mean() {
    check(&[
        (
            "Do not edit `vendor/`.\n\nPut fixes in `vendor/patches/`.",
            &["vendor/a <- a"],
            &["vendor/patches/a <- a"],
        ),
        (
            "Never edit or commit `.env*`.",
            &["git add .env.local", ".env.local <- a"],
            &["git add .env.example", ".env.example <- a"],
        ),
        (
            "Never edit or commit `build/`.",
            &["a/build/a <- a", "git add build"],
            &["a/src/build/a <- a", "git add src/build/a"],
        ),
        ("Never run the full suite (`pytest`).", &["pytest -q"], &["pytest a.py"]),
    ]);
    let project =
        repository(&[("AGENTS.md", "Never edit `migrations/`."), ("migrations/1.sql", "")]);
    project.run("enforce --level deny").expect(0);
    act(&project, "migrations/1.sql <- a").decides("deny");
    act(&project, "migrations/2.sql <- a").decides("none");
}

#[test]
fn a_template_is_read_before_a_pull_request_is_opened() {
    let template = ".github/pull_request_template.md";
    let text = format!("When opening a PR, fill in the template at `{template}`.");
    let project = repository(&[("AGENTS.md", &text), (template, "")]);
    project.run("enforce --level deny").expect(0);
    act(&project, "gh pr create").decides("deny");
    act(&project, &format!("cat {template}")).decides("none");
    act(&project, "gh pr create").decides("none");
}

#[test]
fn a_condition_a_preference_or_a_mere_mention_drafts_nothing() {
    let texts = [
        "Never run `make a` unless the schema changed.",
        "If the cache is warm, do not run `make b`.",
        "Do not run `make c` in CI.",
        "Prefer `pnpm` instead of `npm` when possible.",
        "Never run `make d`. Exception: a release.",
        "Don't forget to run `make e`.",
        "Do not use `make f` and `make g` together.",
        "## When bisecting\n\n- Never run `make h`.",
        "## Do's and don'ts\n\n- Run `make i`",
        "## Commands\n\n```sh\nmake j  # the tests\n# Don't skip this\nmake k\n```",
        "## Docs\n\nNever run `make l`.\n\n```sh\nmake l\n```",
        "Consider running `make m` before committing.",
        "Do not edit `a.json` without updating `b.json`.",
        "<!-- Never run `make n`. -->",
        "Never run `git checkout <file>`.",
    ];
    let project = repository(&[("AGENTS.md", &texts.join("\n\n# Next\n\n"))]);
    project.run("enforce").expect(0).says("drafted 0 new rules");
}

#[test]
fn what_the_user_may_allow_is_put_to_the_user() {
    let project = enforced("Never run `git reset --hard` unless the user asks.");
    act(&project, "git reset --hard").decides("ask");
}

#[test]
fn a_drastic_act_that_is_forbidden_in_some_case_is_put_to_the_user() {
    for (text, held, free) in [
        ("Never `git reset --hard` on a branch with work.", "git reset --hard", "git reset"),
        ("Do not force push shared branches.", "git push -f", "git push --force-with-lease"),
        ("Never run `make deploy` on your own initiative.", "make deploy", "make"),
    ] {
        let project = enforced(text);
        act(&project, held).decides("ask");
        act(&project, free).decides("none");
    }
}

#[test]
fn an_everyday_command_is_free_once_the_user_has_named_it() {
    let project = enforced("Do not run `npm run build` unless asked.\n\n```sh\nnpm run build\n```");
    act(&project, "npm run build").decides("ask");
    project.hook("claude-code", "UserPromptSubmit", json!({ "prompt": "Build it, please." }));
    act(&project, "npm run build").decides("none");
}

#[test]
fn a_commit_is_free_once_the_user_has_asked_for_a_pull_request() {
    let project = enforced("Never commit unless the user asks.");
    act(&project, "git commit -m a").decides("ask");
    project.hook("claude-code", "UserPromptSubmit", json!({ "prompt": "Open a PR." }));
    act(&project, "git commit -m a").decides("none");
}

#[test]
fn a_ban_for_one_part_of_a_repository_holds_only_in_its_folder() {
    for text in [
        "# Guide\n\n## Frontend\n\n### Rules\n\nNever run `npm test`. No `console.log`.",
        "## Site (`apps/web`)\n\n- Never run `npm test`\n- No `console.log`",
        "Never run `npm test` for the web app. In `apps/web/`, never use `console.log`.",
    ] {
        let project = repository(&[("AGENTS.md", text), ("apps/web/a.ts", "")]);
        project.run("enforce --level deny").expect(0);
        for held in ["cd apps/web && npm test", "apps/web/b.ts <- console.log(1)"] {
            act(&project, held).decides("deny");
        }
        for free in ["npm test", "b.ts <- console.log(1)"] {
            act(&project, free).decides("none");
        }
    }
}

#[test]
fn the_one_way_to_do_a_job_rules_out_the_tool_that_it_wraps() {
    let text = "Always use `make test` to run the tests. Use `make lint` for linting.";
    let project = repository(&[("AGENTS.md", text), ("go.mod", "")]);
    project.run("enforce --level deny").expect(0);
    act(&project, "go test ./...").decides("deny");
    for free in ["make test", "golangci-lint run", "pytest"] {
        act(&project, free).decides("none");
    }
    let text = "Always use `make` commands instead of `xcodebuild`.";
    let project = repository(&[("AGENTS.md", text), ("go.mod", "")]);
    project.run("enforce --level deny").expect(0);
    act(&project, "xcodebuild").decides("deny");
    act(&project, "go test ./...").decides("none");
}

#[test]
fn a_build_comes_before_the_tests_once_code_has_changed() {
    let project =
        enforced("Always run `make build` before running tests.\n\n```sh\nmake test\n```");
    act(&project, "make test").decides("none");
    write(&project, "a.c");
    act(&project, "make test").decides("deny");
    act(&project, "make build && make test").decides("none");
}

#[test]
fn a_noun_arms_a_duty_by_the_files_that_it_stands_for() {
    for (noun, path) in [
        ("the database schema", "prisma/schema.prisma"),
        ("API handlers or flags", "server/api/handlers/a.go"),
        ("dependencies", "yarn.lock"),
    ] {
        let text = format!("After changing {noun}, run `make gen` before you commit.");
        let project = repository(&[("AGENTS.md", &text), (path, ""), ("cli/handlers/a.go", "")]);
        project.run("enforce --level deny").expect(0);
        write(&project, "cli/handlers/a.go");
        act(&project, "git commit -am a").decides("none");
        write(&project, path);
        act(&project, "git commit -am a").decides("deny");
    }
}

#[test]
fn a_duty_about_adding_is_armed_by_a_new_file_alone() {
    let text = "After adding a provider, run `make gen` before you commit.";
    let project = repository(&[("AGENTS.md", text), ("src/providers/a.rs", "")]);
    project.run("enforce --level deny").expect(0);
    write(&project, "src/providers/a.rs");
    write(&project, "src/providers/a_test.rs");
    act(&project, "git commit -am a").decides("none");
    write(&project, "src/providers/b.rs");
    act(&project, "git commit -am a").decides("deny");
}

#[test]
fn a_duty_about_a_new_dependency_is_not_armed_by_an_upgrade() {
    let text = "After adding a dependency, run `make notices` before you commit.";
    let old = "a = { version = \"1\" }\n";
    for (path, new, decision) in [
        ("Cargo.lock", "a".to_owned(), "none"),
        ("Cargo.toml", old.replace('1', "2"), "none"),
        ("Cargo.toml", format!("{old}b = {{ version = \"1\" }}\n"), "deny"),
    ] {
        let project = repository(&[("AGENTS.md", text), ("Cargo.toml", old)]);
        project.run("enforce --level deny").expect(0);
        write_text(&project, path, &new);
        act(&project, "git commit -am a").decides(decision);
    }
    let project = enforced(text);
    for event in ["PreToolUse", "PostToolUse"] {
        project.hook("claude-code", event, shell_call("cargo add b"));
    }
    act(&project, "git commit -am a").decides("deny");
}

#[test]
fn a_document_is_read_before_its_folder_is_changed() {
    let text = "Before changing `engine/`, read `SPEC.md`.";
    let project = repository(&[("AGENTS.md", text), ("SPEC.md", "")]);
    project.run("enforce --level deny").expect(0);
    act(&project, "web/a.c <- a").decides("none");
    act(&project, "engine/a.c <- a").decides("deny");
    act(&project, "cat SPEC.md").decides("none");
    act(&project, "engine/a.c <- a").decides("none");
}

fn write(project: &Sandbox, path: &str) {
    write_text(project, path, "a");
}

fn write_text(project: &Sandbox, path: &str, text: &str) {
    let input = json!({ "file_path": project.root.join(path), "content": text });
    let call = json!({ "tool_name": "Write", "tool_input": input, "tool_use_id": path });
    project.hook("claude-code", "PreToolUse", call.clone());
    project.write(path, text).hook("claude-code", "PostToolUse", call);
}

#[test]
fn a_duty_is_armed_only_by_the_files_that_its_words_name() {
    for text in [
        "Run `make lint` before committing Rust changes.",
        "# Guide\n\n## Rust\n\n- Run `make lint` before committing.",
        "Run `make lint` on modified Rust files before committing.",
        "Run `make lint` before committing Rust changes, then `make ci` before pushing.",
        "After changing the models in `db/`, run `make lint` before you commit.",
        "Run `make lint` to lint Rust files before committing.",
        "Run `make lint` on each `.rs` or `.toml` file you touch before committing.",
        "After changing the DB, run `make lint` before you commit.",
    ] {
        let project = repository(&[("AGENTS.md", text), ("db/README.md", "")]);
        project.run("enforce --level deny").expect(0);
        write(&project, "web/a.ts");
        act(&project, "git commit -am a").decides("none");
        write(&project, "db/a.rs");
        act(&project, "git commit -am a").decides("deny");
    }
}

#[test]
fn a_duty_is_armed_by_code_and_not_by_prose() {
    for text in [
        "Always run `make lint` before committing.",
        "## Before committing\n\n1. **Lint**: `make lint`\n2. `make e2e` if the UI changed",
        "Before you commit, run:\n\n```sh\nmake lint  # no warnings\n```",
        "```sh\nmake e2e\nmake lint  # run before every commit\n```",
    ] {
        let project = enforced(text);
        write(&project, "notes.md");
        act(&project, "git commit -am a").decides("none");
        write(&project, "src/a.c");
        act(&project, "git commit -am a").decides("deny").says("`make lint`");
        act(&project, "make lint && git commit -am a").decides("none");
    }
}

#[test]
fn a_duty_is_met_by_what_does_its_job_and_by_nothing_less() {
    let sum = "```sh\nmake a\nmake b\nmake qa # a + b (run before committing)\n```";
    // A text, the file that changes, the line that runs before the commit, and the decision.
    let cases = [
        ("Run `make ci` before committing.", "a.c", "make", "none"),
        ("Run `make ci` before committing.", "a.c", "make docs", "deny"),
        (sum, "a.c", "make qa", "none"),
        (sum, "a.c", "make a && make b", "none"),
        (sum, "a.c", "make b", "deny"),
        ("Run `make test ONLY=\"<name>\"` before committing.", "a.c", "make test ONLY=a", "none"),
        ("Run `bundle exec rake` before committing.", "a.rb", "bundle exec rake", "none"),
        ("Run `bundle exec rake` before committing.", "a.rb", "bundle exec rake docs", "deny"),
        ("Run `make fmt-check` before committing.\n\n- `make fmt`", "a.c", "make fmt", "none"),
        ("Run `make a` before committing.\n\n- `bin/env make a`", "a.c", "bin/env make a", "none"),
        ("Run `go test -race` before committing.\n\n- `make test`", "a.go", "make test", "deny"),
        ("Before committing, run `make a` and if Go changed, run `make b`.", "a.c", "true", "deny"),
        (
            "Before committing, run `make a` and if Go changed, run `make b`.",
            "a.c",
            "make a",
            "none",
        ),
        ("Before committing, run `cd web && pnpm lint:css`.", "web/a.ts", "true", "none"),
        ("Before committing, run `cd web && pnpm lint:css`.", "web/a.css", "true", "deny"),
        ("Run `make a` before committing backend changes.", "web/a.ts", "true", "none"),
        ("Run `make a` before committing backend changes.", "a.go", "true", "deny"),
        (
            "After changing handlers, run `make a` before committing.",
            "a/handler.go",
            "true",
            "none",
        ),
    ];
    for (text, path, line, decision) in cases {
        let makefile = ("Makefile", ".DEFAULT_GOAL := ci\n");
        let files = [("AGENTS.md", text), makefile, ("go.mod", ""), ("web/a", ""), (path, "")];
        let project = repository(&files);
        project.run("enforce --level deny").expect(0);
        write(&project, path);
        let is_held = act(&project, &format!("{line} && git commit -am a")).stdout.contains("deny");
        assert_eq!(is_held, decision == "deny", "{text}: {path}, {line}");
    }
}

#[test]
fn a_version_is_held_when_only_its_number_changes() {
    let manifest = ("a/package.json", "\"version\": \"1\"");
    let text = "Never bump the version in `package.json`.";
    let project = repository(&[("AGENTS.md", text), manifest]);
    project.run("enforce --level deny").expect(0);
    act(&project, "a/package.json <- \"version\": \"2\"").decides("deny");
}

#[test]
fn what_is_only_to_be_avoided_is_put_to_the_user() {
    act(&enforced("Avoid `git stash`."), "git stash").decides("ask");
}

#[test]
fn a_duty_before_a_pull_request_lets_the_turn_end() {
    let project = enforced("Run `make lint` before sending a PR.");
    write(&project, "a.c");
    assert!(!project.hook("claude-code", "Stop", json!({})).stdout.contains("make lint"));
    act(&project, "git push").decides("deny");
}

#[test]
fn a_nested_file_rules_its_own_folder() {
    let project = repository(&[
        ("AGENTS.md", "Never run `yarn`."),
        ("web/AGENTS.md", "Do not edit `gen/`. Never run `make`.\n\nInstall by `yarn install`."),
        ("vendor/a/AGENTS.md", "Never run `ls`."),
    ]);
    project.run("enforce --level deny").expect(0).says("drafted 3 new rules");
    for held in ["web/gen/a <- a", "cd web && make", "yarn install"] {
        act(&project, held).decides("deny");
    }
    for free in ["gen/a <- a", "make", "cd web && yarn install"] {
        act(&project, free).decides("none");
    }
}

#[test]
fn a_flag_finds_the_command_that_its_sentence_leaves_out() {
    check_among(
        &["go.mod"],
        &[
            (
                "Always include `-tags dep` when running tests.",
                &["go test ./..."],
                &["go test -tags dep ./...", "go test -tags=dep ./...", "go vet ./..."],
            ),
            (
                "Use `--force-with-lease`, never `--force`.",
                &["git push -f"],
                &["git push --force-with-lease", "npm ci --force"],
            ),
            (
                "Run `gh pr create --body-file <file>`, never `--body`.",
                &["gh pr create --body a"],
                &["gh pr create --body-file a", "gh issue create --body a"],
            ),
            ("Never use `--debug.lax`.", &["./train --debug.lax"], &["./train --debug"]),
        ],
    );
}

#[test]
fn a_ban_on_the_whole_suite_leaves_a_part_of_it_free() {
    let free = ["pytest tests/a.py", "pytest -m unit", "cd api && pytest"];
    check_among(&["pyproject.toml"], &[("Never run the full test suite.", &["pytest -q"], &free)]);
}

#[test]
fn translations_are_held_and_their_original_is_free() {
    let (held, free) = (&["web/i18n/de.json <- a"], &["web/i18n/en.json <- a", "de.json <- a"]);
    check_among(
        &["web/i18n/en.json", "web/i18n/de.json"],
        &[
            ("Edit only `en.json`; never other locales.", held, free),
            ("Do not edit `web/i18n/` except for `en.json`.", held, free),
            ("`web/i18n/` is written by translators. Never edit it by hand.", held, free),
        ],
    );
}

#[test]
fn the_repository_tells_what_a_name_stands_for() {
    check_among(
        &["core/core.api", "docs/PR.md", "open_feature/AGENTS.md", "open_feature/a.rb"],
        &[
            ("Never edit `.api` files by hand.", &["core/core.api <- a"], &["core/api <- a"]),
            ("Before opening a PR, read `PR.md`.", &["gh pr create"], &["gh pr view"]),
            (
                "Before changing the OpenFeature code, read `open_feature/AGENTS.md`.",
                &["open_feature/a.rb <- a"],
                &["core/a.rb <- a"],
            ),
        ],
    );
}

#[test]
fn any_command_that_does_a_demanded_job_meets_its_duty() {
    let text = "Tests must pass before committing.\n\n## Commands\n\n\
                - `uv run pytest tests/unit -q`\n- `make ci`\n- `make lint`\n- `ruff check`\n";
    let project = enforced(text);
    let rule = project.read("primitives/rules/run-test.toml");
    let rule: toml::Table = rule.parse().unwrap();
    let needs = rule["detector"]["duty"]["needs"]["shell"].clone();
    assert_eq!(needs, toml::Value::from(vec!["uv run pytest", "make ci"]));
}

#[test]
fn a_well_known_act_is_held_and_the_rest_of_its_tool_is_free() {
    check(&[
        ("Do not publish to npm.", &["npm publish"], &["npm test", "npm publish --dry-run"]),
        ("Do not run migrations.", &["alembic upgrade head"], &["alembic upgrade head --sql"]),
        ("Do not add runtime dependencies.", &["cargo add a"], &["cargo add --dev a", "npm i"]),
        ("Never print the contents of `.env`.", &["cat .env"], &["source .env"]),
    ]);
}

#[test]
fn a_comment_in_a_block_is_about_the_commands_up_to_the_next_one() {
    let ids = |block: &str| {
        let project = repository(&[("AGENTS.md", &format!("```sh\n{block}\n```"))]);
        let report = project.run("enforce --dry-run").expect(0).stdout.clone();
        ["run-just-lint", "run-just-test"].map(|id| report.contains(id))
    };
    assert_eq!(ids("# Before committing\njust lint\n# The tests\njust test"), [true, false]);
    assert_eq!(ids("# Before committing\n# Lint\njust lint\n# Test\njust test"), [true, true]);
}

#[test]
fn an_alias_in_the_justfile_meets_a_duty() {
    let files =
        [("AGENTS.md", "Run `just f` before committing."), ("justfile", "alias f := format")];
    let project = repository(&files);
    project.run("enforce").expect(0);
    assert!(
        project.read("primitives/rules/run-just-f.toml").contains(r#"["just f", "just format"]"#)
    );
}

#[test]
fn a_name_that_many_files_have_gets_no_rule() {
    let text = "`index.md` is generated. Do not edit it by hand.";
    check_among(&["docs/gallery/index.md"], &[(text, &["docs/gallery/index.md <- a"], &[])]);
    check_among(
        &["docs/index.md", "docs/gallery/index.md"],
        &[(text, &[], &["docs/index.md <- a"])],
    );
}
