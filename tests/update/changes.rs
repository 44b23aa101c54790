//! What an update reports, and which commit it takes.

use super::{PINS, RULE, SKILL, including, pinned, rule, source};
use crate::support::Sandbox;

#[test]
fn added_changed_and_removed_primitives_are_listed() {
    let source = source();
    source.write("primitives/rules/same.toml", rule("Same.")).commit_tree();
    let project = pinned(&source);
    source.replace(RULE, "\"deny\"", "\"warn\"").remove("primitives/skills/ship.toml");
    source.write("primitives/rules/same.toml", format!("# A comment.\n{}", rule("Same.")));
    source.write("primitives/rules/brief.toml", rule("Be brief.")).commit_tree();
    let run = project.run("update");
    run.expect(0).says("added   rules/brief").says("removed skills/ship");
    run.says(r#"changed rules/no-force-push (enforce from "deny" to "warn")"#);
    run.never_says("rules/same").never_says("!");
    project.leaves_alone("update", 0).says("up to date");
}

#[test]
fn whatever_can_run_is_called_out_when_it_is_new_or_changed() {
    let source = source();
    source.write("primitives/mcp/wiki.toml", "command = 'wiki'\nargs = ['--safe']");
    source.write("primitives/mcp/old.toml", "command = 'old'");
    source
        .write("primitives/skills/ship/old.py", "")
        .write("primitives/skills/ship/edited.py", "1");
    let project = pinned(source.commit_tree());

    source.replace("primitives/mcp/wiki.toml", "--safe", "--unsafe");
    source.write("primitives/mcp/old.toml", "command = 'old'\ndescription = 'Old.'");
    source.write("primitives/mcp/far.toml", "url = 'https://example.com/mcp'");
    source
        .write("primitives/skills/ship/edited.py", "2")
        .write("primitives/skills/ship/notes.md", "");
    source.write_runnable("primitives/skills/ship/sly.txt", "");
    source.write(
        "primitives/rules/lint.toml",
        "[detector]\nrun = { command = \"ruff check\\u001b[2K\" }",
    );
    source
        .write("primitives/rules/many.toml", "detector = ['a', { run = { command = 'go vet' } }]");
    source.write("primitives/detectors/gen.toml", "duty = { needs = { shell = 'make gen' } }");
    source.write("primitives/skills/branch.toml", "expand = 'shell'\ntext = 'On !`git branch`.'");
    source.write(
        "primitives/skills/hooked.toml",
        format!("{SKILL}native.claude-code.hooks.Stop = 'say'"),
    );
    source.write("templates/acme/runtime.toml", "title = 'Acme'").commit_tree();
    let run = project.leaves_alone("update --check", 1);
    let called_out =
        Vec::from_iter(run.stdout.lines().filter_map(|it| it.strip_prefix("  ! new ")));
    assert_eq!(
        called_out,
        [
            r#"MCP server in mcp/far: url = "https://example.com/mcp""#,
            r#"MCP server in mcp/wiki: command = "wiki", args = ["--unsafe"]"#,
            "command in detectors/gen duty.needs.shell: make gen",
            r"command in rules/lint detector.run.command: ruff check\u{1b}[2K",
            "command in rules/many detector.run.command: go vet",
            "command in skills/branch text: On !`git branch`.",
            r#"runtime setting in skills/hooked native.claude-code.hooks: {"Stop":"say"}"#,
            "script in skills/ship/edited.py",
            "script in skills/ship/sly.txt",
            "template in templates/acme/runtime.toml",
        ]
    );
}

#[test]
fn a_commit_that_changes_no_primitive_leaves_the_pin_alone() {
    let source = source();
    let project = pinned(&source);
    source.write("README.md", "Ours.").commit_tree();
    project.leaves_alone("update --check", 0);
    project.leaves_alone("update", 0);
}

#[test]
fn a_tag_or_a_hash_stays_while_the_branch_moves() {
    let source = source();
    let first = source.git("tag -a v1 -m one").tip();
    source.replace(RULE, "Never", "Do not").commit_tree().git("branch v1");
    for reference in
        ["tag = 'v1'", &format!("rev = '{first}'"), &format!("rev = '{}'", &first[..8])]
    {
        let project = including(&source.url(), &format!(", {reference}"));
        assert!(project.update_pins().read(PINS).contains(&first), "{reference}");
        project.leaves_alone("update --check", 0);
        project.replace("harness.toml", reference, "branch = 'v1'").leaves_alone("generate", 1);
        project
            .run("update")
            .expect(0)
            .says("changed rules/no-force-push (text)")
            .never_says("skills/ship");
    }
}

#[test]
fn a_moved_tag_is_refused_until_it_is_accepted() {
    let source = source();
    let project = including(&source.git("tag v1").url(), ", tag = 'v1'");
    let first = source.tip();
    project.update_pins().generate();
    source.replace(RULE, "Never", "Always").commit_tree().git("tag -f v1");
    for command in ["update", "update --check"] {
        project.leaves_alone(command, 2).says("the tag has moved").says(&first).says(&source.tip());
    }
    project.leaves_alone("update --check --force", 1).says("changed rules/no-force-push");
    project.run("update --force").expect(0);
    assert!(project.generate().read("AGENTS.md").contains("Always"));
}

#[test]
fn a_commit_that_would_fail_the_build_is_not_pinned() {
    let source = source();
    let project = pinned(&source);
    source.write("primitives/rules/brief.toml", "text = ").commit_tree();
    project.leaves_alone("update", 1).says("<project>/primitives/rules/brief.toml:1");

    source.write("primitives/rules/brief.toml", rule("Theirs.")).commit_tree();
    project.write("primitives/rules/brief.toml", rule("Ours."));
    project.leaves_alone("update", 1).says("duplicate-id");
    project.write("primitives/rules/brief.toml", rule("Ours.") + "overrides = true");
    project.replace("harness.toml", "catalog", "disable = 'skills/ship'\ncatalog");
    // A mistake of the project's own does not hold the update back.
    project
        .write("primitives/rules/draft.toml", "")
        .update_pins()
        .remove("primitives/rules/draft.toml");
    assert!(project.generate().read("AGENTS.md").contains("Ours.") && !project.has(".agents"));
}

#[test]
fn several_includes_change_together_or_by_name() {
    let (source, project) = (source(), Sandbox::empty());
    let other = |command: &str| project.git(&format!("-C ../other {command}"));
    project.write("../other/team/rules/brief.toml", rule("Be brief."));
    ["init", "add .", "commit -m one"].into_iter().for_each(|it| _ = other(it));
    let entries =
        format!("{{ git = '{}' }}, {{ git = '../other', path = './team/' }}", source.url());
    project.write("harness.toml", format!("catalog = false\ninclude = [{entries}]")).update_pins();

    source.replace(RULE, "Never", "Do not").commit_tree();
    project.write("../other/team/rules/brief.toml", rule("Be short."));
    other("commit -am two").leaves_alone("update othr", 2).says("did you mean `other`?");
    project.run("update other").expect(0);
    let text = project.generate().read("AGENTS.md");
    assert!(text.contains("Be short.") && text.contains("Never force-push."), "{text}");

    other("rm -r team");
    other("commit -m three").leaves_alone("update", 2).says("no folder `team`");
}
