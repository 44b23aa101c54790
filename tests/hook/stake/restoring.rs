use super::repository;

const FORMS: [&str; 10] = [
    "git restore src/a.rs",
    "git restore --staged --worktree src",
    "git restore --source=HEAD -- 'src/*.rs'",
    "git restore ':(top)src' ':!src/b.rs'",
    "git checkout -- .",
    "git checkout src/a.rs",
    "git checkout HEAD -- src/**/*.rs",
    "git checkout main src docs",
    "cd src && git checkout -q -- \"$PWD/a.rs\"",
    "git -C src checkout .",
];

#[test]
fn restoring_asks_only_for_anothers_edit() {
    let sandbox = repository("");
    sandbox.write("src/untracked.rs", "a person's").lets_pass(&FORMS);
    sandbox.session_writes("src/a.rs", "one").session_writes("src/a.rs", "two").lets_pass(&FORMS);
    sandbox.write("src/a.rs", "two, and a person's").asks("in `src/a.rs`.", &FORMS);
    sandbox.asks("in `src/a.rs`.", &["git checkout --ours src/a.rs"]);
    sandbox.lets_pass(&["git restore src/b.rs docs", "git restore . ':!src/a.rs'"]);
    sandbox.remove("src/a.rs").lets_pass(&FORMS);
}

#[test]
fn staged_work_is_at_stake_only_where_the_index_is_overwritten() {
    let sandbox = repository("");
    let of_index = [
        "git restore -SW src/a.rs",
        "git checkout HEAD -- src/a.rs",
        "git reset -q && git checkout -- .",
        "git restore --staged src && git restore src",
    ];
    sandbox.session_writes("src/a.rs", "own").git("add src").lets_pass(&of_index);
    sandbox.session_writes("src/a.rs", "own again").lets_pass(&of_index);
    sandbox.write("src/a.rs", "a person's").git("add src");
    sandbox.lets_pass(&["git restore src/a.rs"]).asks("in `src/a.rs`.", &of_index);
    sandbox.session_writes("src/a.rs", "a person's, and the session's");
    sandbox.lets_pass(&["git restore src/a.rs"]).asks("in `src/a.rs`.", &of_index);
    sandbox.write("src/a.rs", "src/a.rs as committed\n").asks("in `src/a.rs`.", &of_index);
}

#[test]
fn an_untracked_file_is_at_stake_if_the_source_has_its_path() {
    let sandbox = repository("");
    sandbox.git("rm -q src/b.rs").git("commit -qm second").write("src/b.rs", "a person's");
    sandbox.lets_pass(&["git restore --source HEAD src"]);
    sandbox.asks("in `src/b.rs`.", &["git restore -s HEAD~ src", "git checkout HEAD~ -- ."]);
}

#[test]
fn git_tells_a_branch_from_a_path() {
    let sandbox = repository("");
    sandbox.write("docs/guide.md", "modified").git("branch fix/a.rs");
    sandbox.asks("in `docs/guide.md`.", &["git checkout docs"]);
    sandbox.git("branch docs").lets_pass(&["git checkout docs", "git checkout fix/a.rs"]);
}

#[test]
fn an_edit_that_status_hides_or_that_changes_only_a_mode_counts() {
    let sandbox = repository("");
    sandbox.git("update-index --assume-unchanged src/a.rs").lets_pass(&["git restore src"]);
    sandbox.write("src/a.rs", "modified").sh("chmod +x src/b.rs");
    sandbox.session_runs("chmod +x src/deep/c.rs");
    sandbox.asks("in `src/a.rs`, `src/b.rs`.", &["git restore src"]);
}

#[test]
fn a_side_of_a_conflict_may_be_taken() {
    let sandbox = repository("");
    sandbox.git("checkout -qb side").write("src/a.rs", "theirs").git("commit -qam theirs");
    sandbox.git("checkout -q main").write("src/a.rs", "ours").git("commit -qam ours");
    sandbox.sh("! git -c user.name=A -c user.email=a@example.com merge side");
    sandbox.lets_pass(&["git checkout --theirs src/a.rs", "git checkout --ours ."]);
    sandbox.asks("in `src/a.rs`.", &["git checkout HEAD -- src/a.rs"]);
}

#[test]
fn what_the_files_cannot_settle_is_asked_about_even_in_a_clean_tree() {
    repository("").asks(
        "Grade 3",
        &[
            "git reset --hard",
            "git clean -fd",
            "git checkout -f",
            "git checkout -f elsewhere",
            "git rm -rf .",
            "git restore \"$FILE\"",
            "git restore -p src",
            "git diff --name-only | xargs git restore",
            "git --work-tree=docs restore .",
            "GIT_INDEX_FILE=other git restore .",
            "git stash pop && git restore src",
            "git reset HEAD~ && git checkout -- .",
            "mv notes src/a.rs && mv docs/guide.md src/b.rs && git restore src",
            "git restore src && git push -f",
            "ssh host git restore src",
        ],
    );
}

#[test]
fn another_repository_is_looked_at_and_a_temporary_one_is_not() {
    let (sandbox, scratch) = (repository(""), tempfile::tempdir_in("/tmp").unwrap());
    let scratch = scratch.path().join("clone").display().to_string();
    sandbox.git("clone -q . ../home/other").git(&format!("clone -q . {scratch}"));
    sandbox.write("src/b.rs", "modified").lets_pass(&["git -C ~/other restore ."]);
    sandbox.write("../home/other/src/a.rs", "modified").write(format!("{scratch}/src/a.rs"), "a");
    sandbox.asks("other/src/a.rs`.", &["cd ~/other && git restore ."]);
    sandbox.asks("outside the working tree", &["rm -r ~/other/docs"]);
    sandbox.lets_pass(&[&format!("cd {scratch} && git restore . && rm -r src")]);
}
