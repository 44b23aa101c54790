//! Our overrides against a stand-in for BMad, which has its shape and none of its text.

use serde_json::json;

use crate::support::{Sandbox, snapshot};

const SKILLS: [&str; 3] = ["bmad-build", "bmad-build-auto", "bmad-code-review"];
const MIRRORS: [&str; 2] = [".agents/skills", ".claude/skills"];
const BUILD: &str = "_bmad/custom/bmad-build.user.toml";

fn defaults() -> String {
    let layer = |list: &str, id: &str| {
        let uses = "{diff_file} {claims_file} {spec_file} {verbatim_intent}";
        format!("[[workflow.{list}]]\nid = '{id}'\nname = 'x'\ninstruction = '{uses}'\n")
    };
    let ids = "blind-hunter edge-case-hunter verification-gap intent-alignment acceptance-auditor";
    format!(
        "[workflow]\nimplementation_handoff = 'do {{spec_file}}'\n{}{}when = '{{review_mode}}'\n",
        layer("oneshot_review_layers", "blind-hunter"),
        String::from_iter(ids.split(' ').map(|id| layer("review_layers", id))),
    )
}

fn installed() -> Sandbox {
    let project = Sandbox::new("");
    project.write("_bmad/config.toml", "");
    for folder in MIRRORS.iter().flat_map(|it| SKILLS.map(|skill| format!("{it}/{skill}"))) {
        project.write(format!("{folder}/customize.toml"), defaults());
        project.write(format!("{folder}/review-prompts/edge-case-hunter.md"), "");
        project.write(format!("{folder}/review-prompts/verification-gap.md"), "");
    }
    project
}

fn update<'a>(project: &'a Sandbox, mirrors: &[&str], from: &str, to: &str) -> &'a Sandbox {
    mirrors.iter().fold(project, |project, mirror| {
        project.write(format!("{mirror}/bmad-build/customize.toml"), defaults().replace(from, to))
    })
}

#[test]
fn check_writes_nothing_and_apply_writes_once() {
    let project = installed();
    let before = snapshot(&project.root);
    project.run("bmad check").expect(0).says("bmad-build: not installed");
    assert_eq!(snapshot(&project.root), before);
    project.run("bmad apply").expect(0).says(BUILD);
    let applied = snapshot(&project.root);
    assert_eq!(applied.len(), before.len() + 3);
    project.run("bmad apply --force").expect(0).says("bmad-code-review: installed");
    assert_eq!(snapshot(&project.root), applied);
    project.write(BUILD, project.read(BUILD).replace('\n', "\r\n"));
    let report = project.run("bmad check --json").expect(0).json();
    assert_eq!(
        report["overrides"][0],
        json!({ "skill": "bmad-build", "status": "installed", "drift": [] })
    );
}

#[test]
fn a_file_that_differs_is_kept_even_when_forced() {
    let project = installed();
    project.write(BUILD, "# mine").run("bmad check").expect(0).says("bmad-build: different");
    project.run("bmad apply").expect(2).says("--force");
    assert_eq!(project.read(BUILD), "# mine");
    project.run("bmad apply --force").expect(0);
    project.write(BUILD, "# mine again").run("bmad apply --force").expect(0);
    assert!(project.read(BUILD).contains("`builder`"));
    assert_eq!(project.read(&format!("{BUILD}.1.kept")), "# mine");
    assert_eq!(project.read(&format!("{BUILD}.2.kept")), "# mine again");
}

#[test]
fn an_override_that_has_drifted_is_named_and_never_written() {
    type Case = (fn(&Sandbox) -> &Sandbox, &'static str);
    let cases: [Case; 8] = [
        (|it| update(it, &MIRRORS, "implementation_", ""), "implementation_handoff` is gone"),
        (|it| update(it, &MIRRORS, "edge-case", "corner"), "edge-case-hunter` is gone"),
        (|it| update(it, &MIRRORS, "{claims_file}", ""), "no longer uses `{claims_file}`"),
        (|it| update(it, &MIRRORS, "name =", "tier = 1\nname ="), "has gained `tier`"),
        (|it| update(it, &MIRRORS[..1], "do ", "make "), "differs between"),
        (|it| update(it, &MIRRORS, "[workflow]", "["), "customize.toml:1"),
        (
            |it| it.remove(".claude/skills/bmad-build/review-prompts/verification-gap.md"),
            ".md is gone",
        ),
        (|it| it.write("harness.toml", "disable = ['roles/builder']"), "no role `builder`"),
    ];
    for (change, drift) in cases {
        let project = installed();
        change(&project).run("bmad check").expect(1).says(drift);
        project.run("bmad apply --force").expect(1).says(drift);
        assert!(!project.has(BUILD) && project.has("_bmad/custom/bmad-code-review.user.toml"));
    }
}

#[test]
fn what_is_not_installed_is_said() {
    let project = Sandbox::empty();
    project.run("bmad check").expect(1).says("no _bmad/");
    project.write("shared/_bmad/config.toml", "");
    project.run("bmad apply shared").expect(0).says("bmad-build: skipped");
    assert!(!project.has("shared/_bmad/custom"));
}

#[test]
fn a_session_start_only_tells_of_drift() {
    let project = installed();
    let start = || project.hook("claude-code", "SessionStart", json!({ "source": "startup" }));
    project.generate().run("bmad apply").expect(0);
    start().never_says("bmad");
    let before = snapshot(&update(&project, &MIRRORS, "edge-case", "corner").root);
    start().decides("none").says("harness bmad check");
    assert_eq!(snapshot(&project.root), before);
}
