//! Git ignores some of the output, so a clone is not what its author sees.

use crate::support::Sandbox;

#[test]
fn generate_and_doctor_name_the_output_that_a_clone_will_lack() {
    for (file, pattern, named) in [
        (".gitignore", ".claude/*", "`.claude/settings.json`"),
        (".gitignore", "*.lock", "`harness.lock`"),
        (".git/info/exclude", "AGENTS.md", "`AGENTS.md`"),
    ] {
        let project = Sandbox::new("catalog = false");
        project.git("init -q -b main").write(file, pattern).add_rule("mmm", "");
        for command in ["generate", "generate --check", "doctor"] {
            project.run(command).says("ignored-output").says(named);
        }
        project.commit_all().cloned().run("generate --check").expect(1);

        project.git("add -Af").commit_all().run("generate --check").never_says("ignored-output");
        project.cloned().run("generate --check").expect(0);
    }
}

#[test]
fn a_project_that_is_ignored_as_a_whole_is_one_persons() {
    let project = Sandbox::new("catalog = false");
    project.git("init -q").write(".git/info/exclude", "*").add_rule("mmm", "");
    project.run("generate").expect(0).never_says("ignored-output");
}
