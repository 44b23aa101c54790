//! Which change is judged: the working tree, the index, or a branch.

use super::NO_TODO;
use crate::changes::Session;
use crate::support::{Sandbox, run};

#[test]
fn the_working_tree_is_judged_for_what_is_new_in_it() {
    let files =
        [("old.py", "# TODO old\n"), ("moved.py", "# TODO moved\n"), (".gitignore", "build/")];
    let project = Session::new(NO_TODO, &files);
    project.finds("", &[]).git("mv moved.py there.py");
    project.write("old.py", "x = 1\r\n  # TODO old\r\n# TODO new\r\n").write("build/a.py", "TODO");
    project.write("new folder/é.py", b"caf\xE9\nTODO");
    project.finds("", &["new folder/é.py:2", "old.py:3"]);
    let below =
        run(project.command("check --format json").current_dir(project.root.join("build")), "");
    below.lists(&["new folder/é.py:2", "old.py:3"]);
}

#[test]
fn staged_means_the_index_and_not_the_files() {
    let project = Session::new(NO_TODO, &[("a.py", ""), ("b.py", "")]);
    project.write("a.py", "TODO a").git("add a.py").write("a.py", "").write("b.py", "TODO b");
    project.write("intended.py", "TODO c").git("add -N intended.py");
    project.finds("--staged", &["a.py:1"]).finds("", &["b.py:1", "intended.py:1"]);
}

#[test]
fn a_git_hook_judges_what_its_commit_would_hold() {
    let project = Session::new(NO_TODO, &[("a.py", ""), ("b.py", "")]);
    project.write(".git/hooks/pre-commit", "#!/bin/sh\ncd primitives && harness check --staged");
    project.by_hand("chmod +x .git/hooks/pre-commit && git worktree add -q ../linked");
    for folder in [".", "../linked"] {
        let commit = |arguments: &str| {
            let line = format!("cd {folder} && git commit -qm x {arguments}");
            run(project.program("bash").args(["-c", &line]), "")
        };
        project.write(format!("{folder}/a.py"), "TODO").write(format!("{folder}/b.py"), "fine");
        commit("-a").expect(1).says("a.py:1");
        commit("a.py").expect(1).says("a.py:1");
        project.git(&format!("-C {folder} add a.py"));
        commit("b.py").expect(0);
        commit("").expect(1).says("a.py:1");
    }
}

#[test]
fn since_starts_at_the_merge_base_and_ends_at_the_work() {
    let project = Session::new(NO_TODO, &[("a.py", "# TODO old\n")]);
    project.git("checkout -qb topic").write("b.py", "TODO b").write("c.py", "TODO c");
    project.commit("one").remove("c.py");
    project.commit("two").git("checkout -q main").write("a.py", "");
    project.commit("mend").git("checkout -q topic").write("d.py", "TODO d");
    project
        .finds("--since main", &["b.py:1", "d.py:1"])
        .finds("--since main --staged", &["b.py:1"]);
    project.finds("--since :/one", &["d.py:1"]).write("b.py", "");
    project.finds("--since main", &["d.py:1"]);
}

#[test]
fn a_revision_is_never_an_option_and_a_bad_one_is_named() {
    let project = Session::new(NO_TODO, &[]);
    for revision in ["--output=made", "nowhere", "HEAD:harness.toml", "HEAD..HEAD", "^HEAD"] {
        project.run(&format!("check --since={revision}")).expect(2).says("help:");
    }
    assert!(!project.has("made"));
    project.git("checkout -q --orphan other").git("commit -qm other");
    project.run("check --since main").expect(2).says("no commit in common");
}

#[test]
fn a_clone_that_lacks_the_past_is_an_error_with_its_fix() {
    let project = Session::new(NO_TODO, &[("a.py", "old")]);
    project.git("checkout -qb topic").write("a.py", "TODO").git("commit -qam one");
    project.git("config uploadpack.allowFilter true");
    let in_clone = |name: &str, flags: &str| {
        project.git(&format!("clone -q {flags} file://{} ../{name}", project.root.display()));
        let folder = project.root.with_file_name(name);
        run(project.command("check --since origin/main").current_dir(folder), "")
    };
    in_clone("shallow", "--depth 1").expect(2).says("git fetch --unshallow");
    in_clone("tips", "--depth 1 --no-single-branch").expect(2).says("fetch-depth: 0");
    in_clone("partial", "--filter=blob:none").expect(2).says("--filter");
    in_clone("whole", "").expect(1);
}

#[test]
fn it_needs_git_but_no_commit_and_no_generate() {
    let project = Sandbox::new("catalog = false");
    let rule = "text = 'No TODO.'\nenforce = 'deny'\ndetector.violation = { content = 'TODO' }";
    project.write("primitives/rules/ours.toml", rule).write("a.py", "TODO");
    project.run("check").expect(2).says("not in a git repository").says("git init");
    project.git("init -q").run("check --format json").lists(&["a.py:1"]);
    project.run("check --format json --staged").lists(&[]);
    assert!(!project.has("harness.lock"));
    // The rule's own words, in its source and in what is generated, break nothing.
    project.generate().git("add -A").run("check --format json --staged").lists(&["a.py:1"]);
    project.run("check --since main").expect(2);
    project.write(".git/HEAD", "damaged").run("check").expect(2).says("git failed");
}

#[test]
fn a_project_in_one_folder_answers_for_that_folder() {
    let repository = Sandbox::empty();
    let rule =
        "text = 'No.'\nenforce = 'deny'\ndetector.violation = { path = 'src/', content = 'TODO' }";
    repository
        .write("app/harness.toml", "catalog = false")
        .write("app/primitives/rules/ours.toml", rule);
    repository.git("init -q -b main").git("add -A").git("commit -qm start").git("tag start");
    repository.write("app/src/a", "TODO").write("src/b", "TODO").git("add -A");
    let in_app =
        |line: &str| run(repository.command(line).current_dir(repository.root.join("app")), "");
    in_app("check --format json").lists(&["src/a:1"]);
    in_app("check --format json --staged").lists(&["src/a:1"]);
    repository.git("commit -qm one").write("src/c", "TODO").git("add -A").git("commit -qm two");
    in_app("check --format json --since start").lists(&["src/a:1"]);
    in_app("check --format github --since start").says("::error file=app/src/a,line=1,");
    in_app("backtest ours --commits 1").expect(0).says("1 hit in 1 of 1 commit");
}

#[test]
fn what_a_merge_brings_is_not_blamed() {
    let rule = "violation.any = [{ path = '*.py', content = 'TODO' }, { change = 'delete' }]";
    let project = Session::new(rule, &[("both.py", "a\n"), ("gone.py", "g\n")]);
    project.git("checkout -qb theirs").write("both.py", "TODO theirs\n").write("new.py", "TODO\n");
    project.remove("gone.py").git("add -A").git("commit -qm theirs").git("checkout -q main");
    project.write("both.py", "ours\n").git("commit -qam ours");
    project.by_hand("! git merge -q theirs").finds("", &[]).finds("--staged", &[]);
    project.write("both.py", "ours\nTODO theirs\nsomething else TODO\n").git("add -A");
    for flags in ["", "--staged", "--since theirs"] {
        project.finds(flags, &["both.py:3"]);
    }
}

#[test]
fn each_path_is_judged_by_every_project_above_it() {
    let project = Session::new(NO_TODO, &[]);
    let rule =
        "text = 'No.'\nenforce = 'deny'\ndetector.violation = { path = 'src/', content = 'FIXME' }";
    project
        .write("web/harness.toml", "catalog = false")
        .write("web/primitives/rules/web.toml", rule);
    let in_web = |line: &str| run(project.command(line).current_dir(project.root.join("web")), "");
    in_web("generate").expect(0);
    project.commit("web").write("web/src/a.py", "TODO\nFIXME").write("src/b.py", "TODO\nFIXME");
    project.finds("", &["src/b.py:1", "web/src/a.py:1", "web/src/a.py:2"]);
    in_web("check --format json").lists(&["src/a.py:1", "src/a.py:2"]);
    project.write(
        "web/primitives/rules/web.toml",
        "text = 'No.'\nenforce = 'deny'\ndetector.run.command = 'true'",
    );
    project.run("trust --yes").expect(0);
    project.run("check").expect(2).says("`web in web`").says("not trusted");
}
