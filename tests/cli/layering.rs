//! Adding to, overriding and switching off the stock catalog.

use serde_json::Value as Json;

use super::{INSTRUCTIONS, RULE, bare, described, rule};
use crate::support::{Sandbox, run};

pub(crate) fn primitives(project: &Sandbox) -> Vec<Json> {
    project.run("catalog --json").expect(0).json()["primitives"].as_array().unwrap().clone()
}

fn listed(project: &Sandbox, id: &str) -> Json {
    primitives(project).into_iter().find(|primitive| primitive["id"] == id).unwrap()
}

#[test]
fn a_project_rule_joins_the_stock_ones() {
    let project = Sandbox::new("");
    project.write(RULE, rule("Ours.")).generate();
    for path in [INSTRUCTIONS, "AGENTS.md"] {
        project.assert_holds(path, "Ours.").assert_holds(path, "## conciseness");
    }
}

#[test]
fn reusing_a_stock_id_takes_an_explicit_override() {
    let (project, path) = (Sandbox::new(""), "primitives/rules/conciseness.toml");
    project
        .write(path, rule("Ours."))
        .run("lint")
        .expect(1)
        .finds(&["duplicate-id"])
        .says("overrides = true");
    project.write(path, rule("Ours.") + "overrides = true").generate();
    project.assert_holds("AGENTS.md", "## conciseness\n\nOurs.\n");
    assert_eq!(project.read("AGENTS.md").matches("## conciseness").count(), 1);
    assert_eq!(listed(&project, "conciseness")["source"], path);
}

#[test]
fn an_override_of_nothing_suggests_the_id() {
    let project = Sandbox::new("");
    project.write("primitives/rules/concisenes.toml", rule("Ours.") + "overrides = true");
    project
        .run("lint")
        .expect(1)
        .finds(&["dangling-reference"])
        .says("did you mean `conciseness`?");
}

#[test]
fn an_overridden_skill_leaves_the_stock_files_behind() {
    let project = Sandbox::new("");
    assert!(project.generate().has(".claude/skills/design-loop/rubric.md"));
    project.write("primitives/skills/design-loop.toml", described("Ours.") + "overrides = true");
    assert!(!project.generate().has(".claude/skills/design-loop/rubric.md"));
}

#[test]
fn every_stock_primitive_can_be_disabled_alone_or_with_all_others() {
    let project = Sandbox::new("");
    let key = |primitive: &Json| {
        let source = primitive["source"].as_str().unwrap();
        source.trim_start_matches("<stock>/primitives/").trim_end_matches(".toml").to_owned()
    };
    let keys = Vec::from_iter(primitives(&project).iter().map(key));
    for key in &keys {
        project.write("harness.toml", format!("disable = [\"{key}\"]"));
        project.run("generate").expect(0).finds(&[]);
        assert!(!project.read("harness.lock").contains(&format!("\"key\":\"{key}\"")), "{key}");
        if let Some(skill) = key.strip_prefix("skills/") {
            assert!(!project.read("AGENTS.md").contains(&format!("the `{skill}` skill)")), "{key}");
        }
    }
    project.write("harness.toml", format!("disable = {keys:?}")).generate();
    assert_eq!(Vec::from_iter(project.files().into_keys()), ["harness.lock", "harness.toml"]);
}

#[test]
fn a_stock_detector_can_be_named_with_the_catalog_off() {
    let project = bare("");
    project.write(RULE, "text = \"No.\"\nenforce = \"deny\"\ndetector = \"no_verify\"").generate();
    assert_eq!(primitives(&project).len(), 2);
    project.before_shell("claude-code", "git commit --no-verify").decides("deny");
}

#[test]
fn a_skill_never_shadows_a_workflow_in_silence() {
    let project = Sandbox::new("runtimes = [\"claude-code\"]");
    let run = project.write("primitives/skills/review.toml", described("Ours.")).run("lint");
    run.expect(1)
        .says("add `workflows/review` to `disable`")
        .says("primitives/skills/review.toml:1");
    project.write("harness.toml", "disable = [\"workflows/review\"]").generate();
}

#[test]
fn a_digest_follows_meaning_and_not_layout() {
    let project = bare("");
    let digest = |content: &str| listed(project.write(RULE, content), "a")["digest"].clone();
    let first = digest("text = \"No.\"\nopt_out = \"taste\"");
    assert_eq!(digest("# Ours\r\nopt_out='taste'\r\ntext='No.'\r\n"), first);
    let other = digest(&rule("Yes."));
    assert_ne!(other, first);
    project.run("catalog").says(RULE).says(other.as_str().unwrap());
}

#[test]
fn init_leaves_a_project_that_generates_and_never_replaces_one() {
    for flags in ["", "--preset general", "--preset software", "--runtime gemini-cli,codex"] {
        let project = Sandbox::empty();
        project.run(&format!("init {flags}")).expect(0);
        project.run("generate").expect(0).finds(&[]);
        assert_eq!(
            project.read("AGENTS.md").contains("## testing: off"),
            flags.contains("general")
        );
        assert_eq!(project.has("GEMINI.md"), flags.contains("gemini"));
        let before = project.files();
        project.run("init --preset general").expect(0);
        assert_eq!(project.files(), before);
    }
}

#[test]
fn init_refuses_an_unknown_name_and_writes_nothing() {
    let project = Sandbox::empty();
    project.run("init --preset genral").expect(2).says("did you mean `general`?");
    project.run("init --runtime codx").expect(2).says("did you mean `codex`?");
    assert!(project.files().is_empty());
}

#[test]
fn generated_bytes_do_not_depend_on_the_user_the_environment_or_the_folder() {
    let [plain, personal] = [(); 2].map(|()| Sandbox::new(""));
    personal.write_user_config("catalog = false\nstances.voice = \"concise\"");
    std::fs::create_dir(personal.root.join("deep")).unwrap();
    let mut command = personal.command("generate");
    command.current_dir(personal.root.join("deep"));
    command.envs([
        ("HARNESS_STANCE_AUTONOMY", "ask"),
        ("TZ", "Asia/Tokyo"),
        ("LANG", "tr_TR.UTF-8"),
    ]);
    run(&mut command, "").expect(0);
    assert!(plain.generate().files() == personal.files());
}
