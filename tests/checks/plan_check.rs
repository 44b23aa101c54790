//! Which files are plans, and what is said of them.

use serde_json::json;

use crate::support::{Run, Sandbox, shell_call};

const TEMPLATE: &str = include_str!("../../primitives/skills/plan-authoring/template.md");
const PLAN: &str = ".harness/plans/a.md";

fn after_write(sandbox: &Sandbox, path: &str, plan: &str) -> Run {
    sandbox.write(path, plan);
    let input = json!({ "file_path": sandbox.root.join(path), "content": plan });
    let transcript = sandbox.home.join("moved/projects/p/s1.jsonl");
    let call = json!({ "tool_name": "Write", "tool_input": input, "transcript_path": transcript });
    sandbox.hook("claude-code", "PostToolUse", call)
}

#[test]
fn the_stock_template_passes_whatever_its_title_and_its_code_say() {
    let sandbox = Sandbox::new("");
    sandbox.generate();
    let code = "## Steps\n````\n```\n---\n## Context\n|---|\n````";
    for plan in [
        TEMPLATE.to_owned(),
        TEMPLATE.replace('\n', "\r\n"),
        TEMPLATE.replace("## Steps", code),
        TEMPLATE.replace("The outcome,", "Context menus,"),
        TEMPLATE.replace("## Findings", "## Context"),
    ] {
        assert_eq!(after_write(&sandbox, PLAN, &plan).expect(0).stdout, "", "{plan}");
    }
}

#[test]
fn each_departure_is_named_as_advice() {
    let sandbox = Sandbox::new("");
    sandbox.generate();
    for (plan, fault) in [
        (TEMPLATE.replace("---", ""), "within 85 lines"),
        ("\n".repeat(85) + TEMPLATE, "within 85 lines"),
        (TEMPLATE.replace("## Decisions", "") + "## Decisions", "no Decisions heading"),
        (TEMPLATE.replace("## Steps", "## Context\n## Steps"), "has a Context heading"),
        (format!("a | b\n--|:-\n{TEMPLATE}"), "a table at line 1."),
        (format!("---\na: b\n---\n{TEMPLATE}"), "front matter"),
    ] {
        after_write(&sandbox, PLAN, &plan).decides("none").says("additionalContext").says(fault);
    }
}

#[test]
fn a_patch_and_a_shell_line_are_checked_by_what_they_left() {
    let sandbox = Sandbox::new("");
    sandbox.generate().write(PLAN, "# Plan\n");
    let patch = format!("*** Begin Patch\n*** Update File: {PLAN}\n@@\n-a\n+b\n*** End Patch");
    for call in [
        json!({ "tool_name": "apply_patch", "tool_input": { "command": patch } }),
        shell_call("cd .harness/plans && ./draft > a.md"),
        shell_call("python3 -c \"open('.harness/plans/a.md', 'w').write(text)\""),
        shell_call("mv a.md .harness/plans/"),
        shell_call("cp draft.md .harness/plans/a.md"),
    ] {
        sandbox.hook("codex", "PostToolUse", call).says("no Summary heading");
    }
}

#[test]
fn only_markdown_in_a_plans_folder_is_checked_and_only_under_review_card() {
    let sandbox = Sandbox::new("");
    sandbox.generate();
    let in_home = |path: &str| sandbox.home.join(path).display().to_string();
    for path in [".claude/plans/a.md", &in_home(".claude/plans/a.md"), &in_home("moved/plans/a.md")]
    {
        after_write(&sandbox, path, "# Plan").says("review card");
    }
    for path in ["docs/plans/a.md", "plans/a.md", ".harness/plans/a.txt", ".harness/a.md"] {
        after_write(&sandbox, path, "# Plan").never_says("review card");
    }
    sandbox.write("harness.toml", "[stances]\nplan-ceremony = \"light\"\n").generate();
    after_write(&sandbox, PLAN, "# Plan").never_says("review card");
}
