//! Nothing that git ignores, or that lies outside the project, reaches a file that is committed.

use std::collections::BTreeSet;

use harness_core::source::Ignores;

use super::{INSTRUCTIONS, RULE, SETTINGS, bare, described, guarded, rule};
use crate::support::{NO_FORCE_PUSH, Sandbox, run};

const PRIVATE: &str = "for my eyes only";
const SKILL: &str = "primitives/skills/s";
const COPY: &str = ".claude/skills/s";

fn with_skill(config: &str) -> Sandbox {
    let project = bare(config);
    project.write(format!("{SKILL}.toml"), described("Do it."));
    project.write(format!("{SKILL}/notes.md"), "Shared.");
    project
}

impl Sandbox {
    fn in_git(&self) -> &Sandbox {
        self.git("init -q");
        self
    }

    #[track_caller]
    fn assert_commits_nothing_private(&self) {
        self.git("add -A");
        let staged = self.git_output("diff --cached");
        assert!(!staged.contains(PRIVATE), "{staged}");
    }
}

#[test]
fn an_ignored_supporting_file_is_neither_copied_nor_locked() {
    let places = [
        (".gitignore", ".env"),
        (".gitignore", "/primitives/**/.e*\r\n"),
        ("primitives/skills/s/.gitignore", "*\n!notes.md\n"),
        (".git/info/exclude", ".env"),
        ("../home/.config/git/ignore", ".env"),
        ("../home/my excludes", ".env"),
    ];
    for (file, patterns) in places {
        let project = with_skill("");
        if file.ends_with("excludes") {
            project.write("../home/.gitconfig", "[include]\n\tpath = more # mine\n");
            project.write("../home/more", "[Core]\n\texcludesFile = \"~/my excludes\"\n");
        }
        project.in_git().write(file, patterns).write(format!("{SKILL}/.env"), PRIVATE);
        project.run("generate").expect(0).finds(&[]);
        assert_eq!(project.holders(PRIVATE), [""; 0], "{file}");
        assert!(project.has(&format!("{COPY}/notes.md")), "{file}");
        assert!(!project.read("harness.lock").contains("s/.env"), "{file}");
    }
}

#[test]
fn a_copy_goes_once_its_source_is_ignored_even_outside_a_repository() {
    let project = with_skill("");
    project.write(format!("{SKILL}/cache/a"), PRIVATE).generate();
    assert!(project.has(&format!("{COPY}/cache/a")));
    project.write(".gitignore", "cache/").generate();
    assert!(!project.has(&format!("{COPY}/cache")));
}

#[test]
fn an_ignored_primitive_is_named_and_left_out() {
    let project = bare("");
    project.write(RULE, rule(PRIVATE)).write(".gitignore", "a.toml");
    project.run("generate").expect(0).finds(&["ignored-file"]).says(RULE).never_says(PRIVATE);
    assert_eq!(project.holders(PRIVATE), [""; 0]);
}

#[test]
fn a_tracked_file_is_a_source_whatever_the_patterns_and_the_index_format() {
    let formats = [
        ("init -q", "update-index --index-version 2"),
        ("init -q", "update-index --skip-worktree harness.toml"),
        ("init -q", "update-index --index-version 4"),
        ("init -q", "update-index --split-index"),
        ("init -q --object-format=sha256", "update-index --index-version 4"),
    ];
    for (init, change) in formats {
        let project = with_skill("");
        project.write(format!("{SKILL}/lib/a.py"), "").write(format!("a/{}", "b".repeat(200)), "");
        project.write(".gitignore", "lib/\n*.md").git(init);
        project.git("add -f .");
        project.git(change);
        project.write(format!("{SKILL}/lib/b.py"), PRIVATE).generate();
        assert!(
            ["lib/a.py", "notes.md"].iter().all(|it| project.has(&format!("{COPY}/{it}"))),
            "{change}"
        );
        assert_eq!(project.holders(PRIVATE), [""; 0], "{change}");
    }
}

#[test]
fn a_linked_worktree_has_its_own_index_and_the_shared_excludes() {
    let project = with_skill("");
    project.in_git().git("add .");
    project.git("commit -qm first");
    project.write(".git/info/exclude", "*.md").git("worktree add -q ../other");
    project.write(format!("../other/{SKILL}/mine.md"), PRIVATE);
    run(project.command("generate").current_dir(project.root.join("../other")), "").expect(0);
    assert!(project.has(&format!("../other/{COPY}/notes.md")));
    assert!(!project.has(&format!("../other/{COPY}/mine.md")));
}

#[test]
fn a_project_that_is_itself_ignored_keeps_its_sources() {
    let exclusions = [
        ("init -q ..", "../.gitignore", "project/\n*.md"),
        ("init -q ..", "../.gitignore", "*\n!*/"),
        ("init -q", ".git/info/exclude", "harness.toml\nprimitives/"),
    ];
    for (init, file, patterns) in exclusions {
        let project = with_skill("");
        project.git(init);
        project.write(file, patterns).write(".gitignore", ".env");
        project.write(format!("{SKILL}/.env"), PRIVATE).run("generate").expect(0).finds(&[]);
        assert!(project.has(&format!("{COPY}/notes.md")), "{patterns}");
        assert_eq!(project.holders(PRIVATE), [""; 0], "{patterns}");
    }
}

#[test]
fn an_included_folder_may_be_ignored_and_has_its_own_ignored_files() {
    let project = bare("include = ['vendor/team']");
    let skill = format!("vendor/team/{SKILL}");
    project.in_git().write(".gitignore", "vendor/").write("vendor/team/.gitignore", ".env");
    project.write(format!("{skill}.toml"), described("Do it."));
    project.write(format!("{skill}/.env"), PRIVATE).generate();
    assert!(project.has(&format!("{COPY}/SKILL.md")) && !project.has(&format!("{COPY}/.env")));
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_is_an_error_that_names_it_and_quotes_nothing() {
    let links = [
        ("primitives/skills/s/key", "../home/a.toml"),
        ("primitives/skills/s/more", "../home"),
        ("primitives/skills/s/config", ".git/config"),
        ("primitives/skills/s/env", ".env"),
        ("primitives/rules", "../home"),
        (RULE, "../home/a.toml"),
        ("templates/codex", "../home"),
        ("shared/primitives/rules/b.toml", "../home/a.toml"),
        ("harness.toml", "../home/a.toml"),
    ];
    for (link, target) in links {
        let project = with_skill("include = ['shared']");
        project.write("shared/primitives/rules/c.toml", rule("Shared."));
        project.in_git().write(".gitignore", ".env").write(".env", PRIVATE);
        project.write("../home/a.toml", rule(PRIVATE));
        if project.has(link) {
            project.remove(link);
        }
        let run = project.link(link, project.root.join(target)).run("generate");
        run.expect(1).finds(&["unreadable-file"]).says(link).says("is a link").never_says(PRIVATE);
        assert!(!project.has(INSTRUCTIONS), "{link}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_within_the_project_is_followed_to_all_that_is_not_ignored() {
    let project = with_skill("");
    project.write("docs/a.md", "Shared.").write("docs/mine.md", PRIVATE);
    project
        .write(".gitignore", "/docs/mine.md\n.venv")
        .link(format!("{SKILL}/docs"), "../../../docs");
    project.link(format!("{SKILL}/.venv"), &project.home).run("generate").expect(0).finds(&[]);
    assert!(project.has(&format!("{COPY}/docs/a.md")));
    assert_eq!(project.holders(PRIVATE), ["docs/mine.md"]);
}

#[test]
fn an_ignored_file_stays_ignored_on_its_shelf_and_comes_back() {
    let project = guarded();
    project.in_git().write(".gitignore", "/AGENTS.md\n/.claude/");
    project.write("AGENTS.md", PRIVATE).write(INSTRUCTIONS, PRIVATE);
    project.run("generate --adopt").expect(0);
    project.assert_holds(".harness/originals/AGENTS.md.kept", PRIVATE);
    project.write("AGENTS.md", PRIVATE).replace(SETTINGS, "\"timeout\": ", "\"timeout\": 1");
    project.write(
        SETTINGS,
        project.read(SETTINGS).replacen('{', &format!(r#"{{"note": "{PRIVATE}","#), 1),
    );
    project.run("generate --adopt").expect(0);
    project.assert_holds(".harness/edits/.claude/settings.json.kept", PRIVATE);
    project.assert_commits_nothing_private();
    project.run("uninstall --project").expect(0);
    assert!(project.read("AGENTS.md") == PRIVATE && !project.has(".harness/originals"));
}

#[test]
fn an_original_that_git_does_not_ignore_is_committed_on_its_shelf() {
    let project = bare("");
    project.write(RULE, NO_FORCE_PUSH).write("AGENTS.md", "Ours.").write(INSTRUCTIONS, PRIVATE);
    project.in_git().write(".git/info/exclude", "CLAUDE.md").run("generate --adopt").expect(0);
    project.assert_commits_nothing_private();
    assert_eq!(project.git_output("ls-files .harness/*/*"), ".harness/originals/AGENTS.md.kept\n");
}

#[test]
fn random_patterns_ignore_what_git_does() {
    const NAMES: [&str; 9] = ["a", "b", "ab", "a.md", "1", "{a,b}", "!a", "#a", "a "];
    const GLOBS: [&str; 18] = [
        "a",
        "b",
        "*",
        "**",
        "?",
        "a*",
        "*.md",
        "*b",
        "[ab]",
        "[!a]",
        "[[:digit:]]",
        "{a,b}",
        r"\!a",
        r"\#a",
        r"a\ ",
        "a ",
        r"\b",
        "[a",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let project = Sandbox::empty();
    for folder in ["", "a", "a/a", "a/b", "a/b/a", "b", "b/a"] {
        let files = NAMES[2..].iter().map(|name| std::path::Path::new(folder).join(name));
        files.for_each(|file| _ = project.write(file, ""));
    }
    let mut files = project.files();
    files.retain(|path, _| !path.ends_with(".gitignore"));
    // The excludes of whoever runs the test stay out of it.
    project.in_git().git("config core.excludesFile none");
    for _ in 0..150 {
        let mut line = || {
            let globs =
                Vec::from_iter((0..random.usize(1..4)).map(|_| GLOBS[random.usize(..GLOBS.len())]));
            let start = ["", "", "", "/", "!", "!/"][random.usize(..6)];
            format!("{start}{}{}\n", globs.join("/"), ["", "", "/"][random.usize(..3)])
        };
        let [outer, inner] = [4, 2].map(|lines| String::from_iter((0..lines).map(|_| line())));
        project.write(".gitignore", &outer).write("a/.gitignore", &inner);
        let listed = project.git_output("ls-files -z --others --exclude-standard");
        let seen_by_git = BTreeSet::from_iter(listed.split('\0'));
        let ignores = Ignores::of(&project.root);
        for path in files.keys() {
            let is_ignored = !seen_by_git.contains(path.as_str());
            assert_eq!(
                ignores.ignores(path, false),
                is_ignored,
                "{path} under\n{outer}and\n{inner}"
            );
        }
    }
}
