//! `harness manual`, and the lines with which help, errors and findings point at a page.

use std::fs;

use harness_core::finding::Lint;
use harness_core::keyword::Keyword;
use serde_json::json;

use super::help::Help;
use super::in_repository;
use super::markdown::Page;
use crate::support::{NO_FORCE_PUSH, Run, Sandbox};

/// The path in a pointer, if `line` is one, that page exists, and the command names it too.
pub(crate) fn page_in(line: &str) -> Option<&str> {
    let (path, name) = line.strip_prefix("see ")?.split_once(" (harness manual ")?;
    let is_named = path.ends_with(&format!("/{}.md", name.strip_suffix(')')?));
    (is_named && in_repository(path).is_file()).then_some(path)
}

fn pages_in(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter_map(page_in).collect()
}

#[test]
fn the_binary_lists_and_prints_every_page() {
    let nowhere = Sandbox::empty();
    let pages = Vec::from_iter(Page::all().into_iter().filter(|it| it.path.starts_with("docs/")));
    let list = nowhere.run("manual");
    assert_eq!(list.expect(0).stdout.lines().count(), pages.len() + 1, "see src/cli/pages.rs");
    for Page { path, headings, .. } in pages {
        let row = list.stdout.lines().find(|row| row.ends_with(&path)).expect(&path);
        assert!(row.replace('`', "").contains(&headings[0]), "{row}");
        let printed = nowhere.run(&format!("manual {}", row.split(' ').next().unwrap()));
        let text = fs::read_to_string(in_repository(&path)).unwrap();
        assert!(printed.expect(0).stdout.trim_end() == text.trim_end(), "{path}");
    }
}

#[test]
fn a_page_is_found_by_its_path_or_a_link_and_a_wrong_name_is_an_error() {
    let nowhere = Sandbox::empty();
    let page = nowhere.run("manual hook").stdout;
    for name in ["hook.md", "docs/reference/hook.md", "../reference/hook.md#rules"] {
        assert!(nowhere.run(&format!("manual {name}")).expect(0).stdout == page, "{name}");
    }
    nowhere.run("manual detectros").expect(2).says("did you mean `detectors`?");
    nowhere.run("manual #").expect(2).says("`harness manual` lists them");
}

#[test]
fn the_help_and_the_misuse_of_every_command_end_with_its_page() {
    let nowhere = Sandbox::empty();
    for Help { command, closing, .. } in Help::of("harness").with_descendants().iter().skip(1) {
        assert!(page_in(closing.trim_end()).is_some(), "`{command}` has no page: {closing}");
        let misuse = nowhere.run(&format!("{} --no-such-flag", &command["harness".len()..]));
        assert!(misuse.expect(2).stderr.ends_with(closing), "{misuse:?}");
    }
    nowhere.run("help task save").expect(0).says("(harness manual tasks)");
    nowhere.run("--version").expect(0).never_says("manual");
}

#[test]
fn an_error_or_a_conflict_ends_with_the_page_of_its_command() {
    let stale = Sandbox::new("");
    let in_the_way = Sandbox::new("");
    in_the_way.write(".claude/agents/planner.md", "Mine.");
    for (sandbox, command, status, page) in [
        (&Sandbox::empty(), "check", 2, "docs/guide/check.md"),
        (&stale, "usage --by rule", 2, "docs/reference/usage.md"),
        (&stale, "generate --check", 1, "docs/reference/generated-files.md"),
        (&in_the_way, "generate", 2, "docs/reference/generated-files.md"),
    ] {
        let run = sandbox.run(command);
        assert_eq!(pages_in(run.expect(status)), [page], "{run:?}");
        assert_eq!(run.stderr.lines().last().and_then(page_in), Some(page), "{run:?}");
    }
}

#[test]
fn every_finding_points_at_a_page() {
    for lint in Lint::ALL {
        let case = fs::read_to_string(in_repository(format!("tests/cli/lints/{lint}.txt")));
        assert_eq!(case.unwrap().lines().filter_map(page_in).count(), 1, "{lint}");
    }
}

#[test]
fn many_findings_name_each_page_once_and_each_format_has_it() {
    let project = Sandbox::new("catalog = false\ncolour = 1\nflavour = 2\n");
    project.write("primitives/rules/a.toml", "text = 'Be brief.'");
    let pages = ["docs/reference/lint.md", "docs/reference/primitives.md"];
    for command in ["lint", "generate"] {
        assert_eq!(pages_in(project.run(command).expect(1)), pages);
    }

    let pointer = "see docs/reference/primitives.md (harness manual primitives)";
    assert_eq!(project.run("lint --format json").json()["findings"][2]["page"], pages[1]);
    project.run("lint --format github").says(&format!("%0A{pointer}\n"));
    assert_eq!(
        project.run("lint --format sarif").json()["runs"][0]["tool"]["driver"]["rules"][0],
        json!({ "id": "rule-without-detector", "help": { "text": pointer } })
    );
}

#[test]
fn success_and_a_denial_point_nowhere() {
    let project = Sandbox::new("catalog = false\n");
    project.write("primitives/rules/a.toml", NO_FORCE_PUSH);
    project.run("generate").expect(0).never_says("harness manual");
    project.before_shell("claude-code", "git push -f").decides("deny").never_says("harness manual");
}
