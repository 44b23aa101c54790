//! The pages that work in an ordinary project.

use std::fs;

use serde_json::Value as Json;

use crate::manual::in_repository;
use crate::manual::markdown::Page;
use crate::manual::reader::Reader;
use crate::support::NO_FORCE_PUSH;

pub(super) fn check(reader: &mut Reader) {
    reader.write("harness.toml", "catalog = false");
    reader
        .follow_to("harness check")
        .sandbox()
        .git("init -q")
        .git("add -A")
        .git("commit -qm start");
    reader.write("src/cart.ts", "function show(total) {\n  console.log(total);\n}\n");
}

pub(super) fn checks(reader: &mut Reader) {
    reader.write("harness.toml", "").terminal.install_stand_in("pytest");
    reader.follow_to("left out]");
    let reply = reader.sandbox().before_shell("claude-code", "pytest").json();
    let wrapped = reply["hookSpecificOutput"]["updatedInput"]["command"].as_str().unwrap();
    reader.let_stand("/tmp/harness-output-925f3a33/45c94c37", "…/harness-output-…/…");
    let output = reader.run(wrapped).stdout;
    reader.shows(&output);
}

pub(super) fn delegation(reader: &mut Reader) {
    reader.write("harness.toml", "").write("task.md", "Plan the retries.\n");
    reader.terminal.install_stand_in("codex");
    reader.follow_to_end();
    assert_eq!(reader.sandbox().read(".harness/plans/retry.md"), "Plan the retries.\n");
}

/// Also compiles the example in each row of the tables of matchers, and each row of the table of examples.
pub(super) fn detectors(reader: &mut Reader) {
    reader.write("harness.toml", "");
    let page = fs::read_to_string(in_repository("docs/reference/detectors.md")).unwrap();
    let rows = |from: &str, to: &str| {
        let section = page.split_once(from).unwrap().1.split_once(to).unwrap().0;
        Vec::from_iter(section.lines().filter(|line| line.starts_with("| `")))
    };
    let spans = |text: &str| Page::parse("", text).code_spans;
    let matchers = Vec::from_iter(rows("### Commands", "### Logic").into_iter().map(|row| {
        let (key, example) = (spans(row).remove(0), spans(row).pop().unwrap());
        // A key about the repository fits any event, so it needs one beside it.
        let event =
            if ["branch", "dirty", "installed"].contains(&&*key) { "event = 'call', " } else { "" };
        format!("{{ {event}{key} = {example} }}")
    }));
    let cells = rows("## Examples", "## Stock").into_iter().filter_map(|row| row.split('|').nth(1));
    let examples = Vec::from_iter(cells.flat_map(spans));
    assert!(matchers.len() > 10 && examples.len() > 5);
    for (id, violation, examples) in [
        (
            "matchers",
            format!("{{ any = [{}] }}", matchers.join(", ")),
            "fires = ['git push']".to_owned(),
        ),
        ("examples", "{ shell = 'ls' }".to_owned(), format!("quiet = [{}]", examples.join(", "))),
    ] {
        let detector = format!("description = 'A table.'\nviolation = {violation}\n{examples}");
        reader.write(&format!("primitives/detectors/{id}.toml"), detector);
    }
}

pub(super) fn editors_and_ci(reader: &mut Reader) {
    reader.write("harness.toml", "");
    reader
        .follow_to("harness why")
        .write("primitives/rules/no-force-push.toml", NO_FORCE_PUSH.trim());
    reader.run("harness generate");
    reader.sandbox().git("init -q").git("commit -q --allow-empty -m start");
    reader.sandbox().git("update-ref refs/remotes/origin/main HEAD");

    let yaml = |text: &str| serde_saphyr::from_str::<Json>(text).unwrap();
    let offered = yaml(&fs::read_to_string(in_repository(".pre-commit-hooks.yaml")).unwrap());
    let config = yaml(&reader.follow_to(".pre-commit-config.yaml").take());
    for hook in config["repos"][0]["hooks"].as_array().unwrap() {
        let ours = offered.as_array().unwrap().iter().find(|it| it["id"] == hook["id"]).unwrap();
        reader.run(ours["entry"].as_str().unwrap());
    }

    let workflow = yaml(&reader.take());
    let steps = workflow["jobs"]["check"]["steps"].as_array().unwrap();
    for line in steps.iter().filter_map(|step| step["run"].as_str()) {
        reader.check(&Page::parse("", &format!("```sh\n{line}\n```")).steps[0]).unwrap();
    }
}

pub(super) fn generated_files(reader: &mut Reader) {
    reader.write("harness.toml", "runtimes = ['acme']");
    reader.follow_to_end();
    assert!(reader.sandbox().has(".acme/rules.md"));
}

pub(super) fn primitives(reader: &mut Reader) {
    reader.write("../house-rules/rules/no-force-push.toml", NO_FORCE_PUSH);
    reader.follow_to_end();
    reader.run("cat AGENTS.md").says("Never force-push.").says("Never write `unsafe`.");
}

pub(super) fn tasks(reader: &mut Reader) {
    reader.write("harness.toml", "").write("src/parse.rs", "").run("git init -q");
    // BMad's shape, with none of its text.
    let layer = |list: &str, id: &str| {
        let uses = "{diff_file} {claims_file} {spec_file} {verbatim_intent}";
        format!("[[workflow.{list}]]\nid = '{id}'\nname = 'x'\ninstruction = '{uses}'\n")
    };
    let ids = "blind-hunter edge-case-hunter verification-gap intent-alignment acceptance-auditor";
    let defaults = format!(
        "[workflow]\nimplementation_handoff = '{{spec_file}}'\n{}{}when = '{{review_mode}}'\n",
        layer("oneshot_review_layers", "blind-hunter"),
        String::from_iter(ids.split(' ').map(|id| layer("review_layers", id))),
    );
    reader.follow_to("npx bmad-method").write("_bmad/config.toml", "");
    for skill in ["bmad-build", "bmad-build-auto", "bmad-code-review"] {
        let path = |file: &str| format!(".agents/skills/{skill}/{file}");
        reader.write(&path("customize.toml"), &defaults);
        reader.write(&path("review-prompts/edge-case-hunter.md"), "");
        reader.write(&path("review-prompts/verification-gap.md"), "");
    }
}

/// The build also checks the items against one another, which compiling them does not.
pub(super) fn tools(reader: &mut Reader) {
    reader.write("harness.toml", "catalog = false\nhook.on_missing = 'warn'");
    reader.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2024'\n");
    let main = "fn main() -> std::process::ExitCode { harness::main!() }";
    reader.write("src/main.rs", format!("{}{main}", include_str!("../snippets/tools.rs")));
    reader.follow_to_end();
    reader.run("cat .mcp.json").says("\"harness\"").says("--surface");
}
