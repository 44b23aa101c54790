//! `harness lint --format`.

use serde_json::json;

use super::{bare, rule};
use crate::support::Sandbox;

const RULE: &str = "primitives/rules/a.toml";

fn misspelt() -> Sandbox {
    let project = bare();
    project.write(RULE, rule("Be brief.") + "enfroce = 'deny'");
    project
}

#[test]
fn json_has_each_finding_and_the_budget() {
    let report = misspelt().run("lint --format json").expect(1).says("of 4202 tokens").json();
    let finding = json!({
        "lint": "unknown-key", "level": "error", "path": RULE, "line": 3, "column": 1,
        "message": "unknown key `enfroce`", "help": "did you mean `enforce`?",
        "page": "docs/reference/lint.md",
    });
    let caps = json!({ "tokens": 4202, "lines": 200 });
    let budget = json!({ "tokens": 3, "lines": 1, "caps": caps, "description_tokens": 0 });
    assert_eq!(report, json!({ "findings": [finding], "budget": budget }));
}

#[test]
fn sarif_has_each_finding_under_its_rule() {
    let project = misspelt();
    let log = project.write("primitives/a b#é.txt", "").run("lint --format sarif").expect(1).json();
    assert_eq!(log["version"], "2.1.0");
    let run = &log["runs"][0];
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rules.iter().map(|it| &it["id"])), ["ignored-file", "unknown-key"]);
    let place = |index: usize| &run["results"][index]["locations"][0]["physicalLocation"];
    assert_eq!(place(0)["artifactLocation"]["uri"], "primitives/a%20b%23%C3%A9.txt");
    assert_eq!(run["results"][0]["level"], "warning");
    assert_eq!(place(1)["region"], json!({ "startLine": 3, "startColumn": 1 }));
}

#[cfg(unix)]
#[test]
fn no_name_or_text_can_end_a_github_command() {
    let project = bare();
    project.write("primitives/a,b::c%\n.txt", "");
    project.write(RULE, rule("Be brief.") + r#""x%0A\r\n::stop-commands::y" = 1"#);
    let run = project.run("lint --format github");
    let lines = Vec::from_iter(run.expect(1).stdout.lines());
    assert_eq!(lines.len(), 4, "two findings, and the summary: {lines:#?}");
    assert!(lines[0].starts_with("::warning file=primitives/a%2Cb%3A%3Ac%25%0A.txt,line=1,col=1,"));
    assert!(
        lines[1]
            .contains("title=unknown-key::unknown key `x%250A%0D%0A::stop-commands::y`%0Ahelp:")
    );
}

#[test]
fn code_hosts_get_paths_from_the_top_of_the_repository() {
    let mut project = Sandbox::empty();
    project.write(".git/HEAD", "").write("app/harness.toml", "colour = 1");
    project.root.push("app");
    project.run("lint --format github").says("::error file=app/harness.toml,");
    project.run("lint --format sarif").says(r#""uri": "app/harness.toml""#);
}

#[test]
fn every_format_reports_a_clean_project_and_one_that_cannot_be_read() {
    for format in ["text", "json", "github", "sarif"] {
        let lint = format!("lint --format {format}");
        bare().run(&lint).expect(0).says("always loaded").never_says("invalid-syntax");
        Sandbox::new("[").run(&lint).expect(1).says("invalid-syntax");
    }
    assert_eq!(bare().run("lint --format sarif").json()["runs"][0]["results"], json!([]));
    assert!(Sandbox::new("[").run("lint --format json").json()["budget"].is_null());
}
